"""Small pictures of the frames in which a tracker lost its target."""

from __future__ import annotations

import math

import cv2

from visual_tracker.media.compositing import as_bgr
from visual_tracker.media.drawing import draw_target
from visual_tracker.trackers import Result, State
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box, overlap

MAX_PICTURES = 4
_SIZE = (260, 195)
_SLID_OFF_OVERLAP = 0.1
_RECOVERY_FRAMES = 10
"""A target must be held this long before its next loss is a new one."""


class LossAlbum:
    def __init__(self) -> None:
        self.pictures: list[tuple[str, bytes]] = []
        self._held = _RECOVERY_FRAMES
        self._last_loss = ""

    def see(self, frame: int, image: Image, truth: Box | None, result: Result) -> None:
        if len(self.pictures) == MAX_PICTURES or (truth is None and result.state != State.LOST):
            return
        if truth and result.state != State.LOST and overlap(result.box, truth) > _SLID_OFF_OVERLAP:
            self._held += 1
            return
        loss = "reported lost" if result.state == State.LOST else "claimed a wrong box"
        if self._held >= _RECOVERY_FRAMES or (result.state != State.LOST and loss != self._last_loss):
            self.pictures.append((f"Frame {frame}: {loss}", thumbnail(image, truth, result)))
            self._last_loss = loss
        self._held = 0


def thumbnail(image: Image, truth: Box | None, result: Result, bounds: tuple[int, int] = _SIZE) -> bytes:
    scale = min(bounds[0] / image.shape[1], bounds[1] / image.shape[0])
    size = [math.ceil(side * scale) for side in image.shape[1::-1]]
    small = as_bgr(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
    if truth and not math.isnan(truth.x):
        inside = truth.rescaled(scale, scale).clipped(*size)
        cv2.rectangle(small, [round(value) for value in inside], (255, 255, 255))
    if not math.isnan(result.box.x):
        draw_target(small, result.box.rescaled(scale, scale), "", result.state.name)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
