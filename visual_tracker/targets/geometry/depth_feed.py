"""The depth images that have arrived, and whether the one for a frame is fresh and lines up with it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from visual_tracker.stamps import SECOND
from visual_tracker.targets.geometry.lens import ASPECT_TOLERANCE
from visual_tracker.targets.snapshot import Sighting, Snapshot
from visual_tracker.targets.stream.history import History, PastFrame
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.patches import cut, grey

SAME_EXPOSURE = SECOND // 100
FINGERPRINT_STEP = 5

THUMBNAIL = (16, 16)
PLAINEST = 4.0
"""Grey levels of contrast, below which a thumbnail's changes are noise."""

CHANGED = 0.25
"""The difference between two thumbnails, over their contrast, that takes motion."""

MOVED_OVERLAP = 0.7
GROWN = 1.1

ALIGN_IT = (
    "Use the driver's aligned depth: RealSense's align_depth.enable, Orbbec's depth_registration or DepthAI's "
    "i_align_depth. Or publish its own camera_info beside it, and a transform between the two frames. "
    "If they do line up, set depth_is_aligned"
)


class Depth(NamedTuple):
    stamp_ns: int
    metres: Array

    def box_of(self, target: Sighting, snapshot: Snapshot) -> Box:
        # A fast target is elsewhere in a depth image of another moment, and its box would hold only background.
        shift = np.nan_to_num(target.velocity) * (self.stamp_ns - snapshot.stamp_ns) / SECOND
        rows, columns = self.metres.shape
        return target.result.box.moved(*shift).rescaled(columns / snapshot.image_width, rows / snapshot.image_height)


class DepthFeed:
    def __init__(self) -> None:
        self.has_begun = False
        self._history, self.frame_id = History(), ""
        self._last_stamp_ns: int | None = None
        self._repeat: _Repeat | None = None

    def add(self, stamp_ns: int, size: int, decode: Callable[[], Array], frame_id: str) -> None:
        if self._history.frames and stamp_ns <= self._history.frames[-1].stamp_ns:
            self._history = History()
        self._history.add(PastFrame(stamp_ns, stamp_ns, size, decode))
        self.has_begun, self.frame_id = True, frame_id

    def expects(self, stamp_ns: int) -> bool:
        return (
            self._last_stamp_ns is not None
            and self._history.nearest(self._last_stamp_ns, SAME_EXPOSURE) is not None
            and self._history.frames[-1].stamp_ns < stamp_ns - SAME_EXPOSURE
        )

    def finish(self, stamp_ns: int) -> None:
        """The frame with this stamp has been located."""
        if stamp_ns == self._last_stamp_ns:
            self._history = History()  # Stamps that stand still would match a dead sensor's last image for ever.
        self._last_stamp_ns = stamp_ns

    def fresh(self, snapshot: Snapshot, tolerance: float) -> Depth:
        """The frame's depth. ValueError says why there is none."""
        tolerance_ns = round(tolerance * SECOND)
        frame = self._history.nearest(snapshot.stamp_ns, tolerance_ns)
        if frame is None:
            raise ValueError(f"depth is stale: none is stamped within depth_tolerance, {tolerance:g} s")
        try:
            depth = Depth(frame.stamp_ns, frame.decode())
        except ValueError as error:
            raise ValueError(f"bad depth image: {error}") from error
        samples = depth.metres[::FINGERPRINT_STEP, ::FINGERPRINT_STEP]
        if not (self._repeat and self._repeat.fingerprint == samples.tobytes()):
            self._repeat = _Repeat(samples, depth.stamp_ns)
        if self._repeat.is_outdated(snapshot) and not 0 < snapshot.stamp_ns - self._repeat.since_ns < tolerance_ns:
            raise ValueError("depth is stale: it repeats one image while the target moves. Restart the depth camera")
        return depth

    def check_alignment(self, depth: Depth, snapshot: Snapshot, frame_id: str) -> None:
        """Drivers give aligned depth the frame and the shape of the image that it is aligned to."""
        ours, theirs = frame_id.lstrip("/"), self.frame_id.lstrip("/")
        if ours and theirs and ours != theirs:
            raise ValueError(f"depth is not aligned: its frame is {theirs}, and the image's is {ours}. {ALIGN_IT}")
        (rows, columns), width, height = depth.metres.shape, snapshot.image_width, snapshot.image_height
        if abs(columns * height / (rows * width) - 1) > ASPECT_TOLERANCE:
            raise ValueError(
                f"depth is not aligned: it is {columns}x{rows}, and the image {width}x{height}. {ALIGN_IT}"
            )


class _Repeat:
    """One depth image, for as long as it comes again. A simulator's does so rightly, while nothing moves."""

    def __init__(self, samples: Array, since_ns: int) -> None:
        self.fingerprint, self.since_ns = samples.tobytes(), since_ns
        # One depth all over stays true of a target that moves sideways.
        self._is_flat = bool(samples.min() == samples.max())
        self._is_empty = bool(np.isnan(samples).all())
        self._first_seen: dict[int, tuple[Box, Array | None]] = {}
        self._has_moved = False

    def is_outdated(self, snapshot: Snapshot) -> bool:
        """Whether a target has moved since the image first came."""
        for target in snapshot.targets:
            box = target.result.box
            if target.claimed and target.id in self._first_seen:
                self._has_moved |= self._differs(snapshot.image, box, *self._first_seen[target.id])
            elif target.claimed:
                self._first_seen[target.id] = box, None if snapshot.image is None else _thumbnail(snapshot.image, box)
        return self._has_moved and not self._is_empty

    def _differs(self, image: Image | None, box: Box, first_box: Box, thumbnail: Array | None) -> bool:
        if self._is_flat:
            return box.side > GROWN * first_box.side
        if image is None or thumbnail is None:
            return bool(overlap(box, first_box) < MOVED_OVERLAP)
        return bool(np.std(_thumbnail(image, first_box) - thumbnail) > CHANGED)


def _thumbnail(image: Image, box: Box) -> Array:
    """Of unit contrast, so that a change of light is no motion."""
    patch = grey(cut(image, box, THUMBNAIL))
    return patch / max(float(patch.std()), PLAINEST)
