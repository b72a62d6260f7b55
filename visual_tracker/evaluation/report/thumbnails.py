"""Close-ups of the labelled frames in which a tracker lost its target."""

from __future__ import annotations

import math

import cv2
import numpy as np

from visual_tracker.media.compositing import as_bgr
from visual_tracker.media.drawing import WHITE, draw_target
from visual_tracker.trackers import Result
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box, overlap

MAX_PICTURES = 4
_SIZE = (260, 195)
_CONTEXT = 2.5
_MAX_BLUR = 32
_SLID_OFF_OVERLAP = 0.1
_RECOVERY_FRAMES = 10
"""A target must be held this long before its next loss is a new one."""


class LossAlbum:
    def __init__(self) -> None:
        self.pictures: list[tuple[str, bytes]] = []
        self._held_since: int | None = None
        self._last_loss = ""

    def see(self, frame: int, image: Image, truth: Box | None, result: Result) -> None:
        if len(self.pictures) == MAX_PICTURES or truth is None:
            return
        is_absent = math.isnan(truth.x)
        if overlap(result.box, truth) > _SLID_OFF_OVERLAP if result.found else is_absent:
            self._held_since = frame if self._held_since is None else self._held_since
            return
        loss = "claimed a wrong box" if result.found else "reported lost"
        has_recovered = self._held_since is not None and abs(frame - self._held_since) >= _RECOVERY_FRAMES
        if has_recovered or not self.pictures or (result.found and loss != self._last_loss):
            boxes = [truth] * (not is_absent) + [result.box] * result.found
            corners = np.array([(box.x, box.y, box.x + box.width, box.y + box.height) for box in boxes])
            margin = (_CONTEXT - 1) / 2 * boxes[0].side
            region = Box.between(*corners[:, :2].min(0) - margin, *corners[:, 2:].max(0) + margin)
            caption = f"Frame {frame}: {loss}{', with the target absent' * is_absent}"
            self.pictures.append((caption, thumbnail(image, region, truth, result)))
            self._last_loss = loss
        self._held_since = None


def thumbnail(image: Image, region: Box, truth: Box, result: Result, size: tuple[int, int] = _SIZE) -> bytes:
    """A JPEG that holds the region, with both boxes drawn."""
    scale = min(size[0] / region.width, size[1] / region.height)
    if scale < 1:  # warpAffine cannot average.
        image = cv2.blur(image, (min(round(1 / scale), _MAX_BLUR),) * 2)
    right, down = (side / 2 - middle * scale for side, middle in zip(size, region.centre, strict=True))
    # The view stays inside the image, as far as it fits.
    right, down = np.clip((right, down), *np.sort([(0, 0), size - scale * np.array(image.shape[1::-1])], 0))
    view = as_bgr(cv2.warpAffine(image, np.array([[scale, 0, right], [0, scale, down]]), size))
    for box, state_name, colour in ((truth, "TRACKING", WHITE), (result.box, result.state.name, None)):
        if not math.isnan(box.x):
            draw_target(view, box.rescaled(scale, scale).moved(right, down), "", state_name, colour)
    return cv2.imencode(".jpg", view, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
