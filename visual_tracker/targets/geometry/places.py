"""Bearing and range of targets. Where a range could be too long, and so lead to a collision, it is NaN."""

from __future__ import annotations

import contextlib
import dataclasses
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from visual_tracker.stamps import SECOND
from visual_tracker.targets.geometry.depth import target_depth
from visual_tracker.targets.geometry.lens import Camera
from visual_tracker.targets.snapshot import Place, Sighting, Snapshot
from visual_tracker.targets.stream.history import History, PastFrame
from visual_tracker.vision.arrays import Array

DEPTH_TOLERANCE = 0.1
"""Seconds between a frame's stamp and that of the depth used for it."""

SAME_EXPOSURE = SECOND // 100
MOSTLY_OCCLUDED = 0.5

FARTHEST = 1e6
"""Metres. More comes only from a broken depth image or calibration, and may not fit a message's float32."""

_ALONG, _ZEROS, _ONES = np.linspace(0.2, 0.8, 5), np.zeros(5), np.ones(5)
OUTLINE = np.array([(_ZEROS, _ALONG), (_ONES, _ALONG), (_ALONG, _ZEROS), (_ALONG, _ONES)]).transpose(0, 2, 1)
"""(4, 5, 2): where a target may touch the left, right, top and bottom edges of a unit box.

A lens shears what is near its corners, and the box's size then depends on the target's shape. Leaving out the ends of
each edge suits rounded things, such as people. With them, those would seem up to a tenth farther than they are.
"""

LONGEST_RANGE = 1.019
"""Relative to the shortest that the box allows, whatever the target's shape."""

RATE_STEP = 1e-3
"""Seconds of the box's motion over which the bearing is differentiated."""


class Depth(NamedTuple):
    stamp_ns: int
    metres: Array


class Geometry:
    def __init__(self, target_height: float = 0.0, depth_tolerance: float = DEPTH_TOLERANCE) -> None:
        """`target_height` is in metres, and 0 if unknown."""
        self.target_height = target_height
        self.depth_tolerance = depth_tolerance
        self.problem = ""
        """Why the camera_info or the depth could not be used for the last frame."""
        self._camera: Camera | None = None
        self._camera_problem = ""
        self._depths = History()
        self._uses_depth = False
        self._last_stamp_ns: int | None = None

    def set_camera(self, info: Any, rectified: bool = False) -> None:
        """Take a CameraInfo, and whether the images are rectified."""
        try:
            self._camera, self._camera_problem = Camera(info, rectified), ""
        except ValueError as error:
            self._camera, self._camera_problem = None, str(error)

    def focal_length(self, image_width: int, image_height: int) -> float | None:
        """In pixels, for `TargetSet.update`; None without a camera_info that fits the image."""
        with contextlib.suppress(ValueError):
            return self._camera.focal_length(image_width, image_height) if self._camera else None
        return None

    def add_depth(self, stamp_ns: int, size: int, decode: Callable[[], Array]) -> None:
        """Take an aligned depth image of `size` bytes. `decode` gives metres, and is called only if it is used."""
        if self._depths.frames and stamp_ns <= self._depths.frames[-1].stamp_ns:
            self._depths = History()
        self._depths.add(PastFrame(stamp_ns, stamp_ns, size, decode))
        self._uses_depth = True

    def expects_depth(self, stamp_ns: int) -> bool:
        """Whether the last frame has a depth image of its own, and the frame with this stamp has none yet."""
        return (
            self._last_stamp_ns is not None
            and self._depths.nearest(self._last_stamp_ns, SAME_EXPOSURE) is not None
            and self._depths.frames[-1].stamp_ns < stamp_ns - SAME_EXPOSURE
        )

    def locate(self, snapshot: Snapshot) -> Snapshot:
        """The snapshot with each target's `place` filled in."""
        self.problem = self._camera_problem
        repeated, self._last_stamp_ns = snapshot.stamp_ns == self._last_stamp_ns, snapshot.stamp_ns
        camera = self._camera
        if camera is None:
            return snapshot
        depth = self._depth_for(snapshot)
        if repeated:
            self._depths = History()  # Stamps that stand still would match a dead sensor's last image for ever.
        try:
            places = [self._place(camera, target, snapshot, depth) for target in snapshot.targets]
        except ValueError as error:
            self.problem = str(error)
            return snapshot
        targets = (dataclasses.replace(old, place=place) for old, place in zip(snapshot.targets, places, strict=True))
        return dataclasses.replace(snapshot, targets=tuple(targets))

    def _depth_for(self, snapshot: Snapshot) -> Depth | None:
        if not (self._uses_depth and any(target.claimed for target in snapshot.targets)):
            return None
        frame = self._depths.nearest(snapshot.stamp_ns, round(self.depth_tolerance * SECOND))
        if frame is None:
            self.problem = f"depth is stale: none is stamped within depth_tolerance, {self.depth_tolerance:g} s"
            return None
        try:
            return Depth(frame.stamp_ns, frame.decode())
        except ValueError as error:
            self.problem = f"bad depth image: {error}"
            return None

    def _place(self, camera: Camera, target: Sighting, snapshot: Snapshot, depth: Depth | None) -> Place:
        size = snapshot.image_width, snapshot.image_height
        box = target.result.box.clipped(*size)  # A calibration says nothing of what is outside the image.
        outline = (OUTLINE * (box.width, box.height) + (box.x, box.y)).reshape(-1, 2)
        motion = np.outer((0, RATE_STEP), np.nan_to_num(target.velocity)) + box.centre
        rays = camera.rays(np.concatenate([outline, motion]), *size)
        x, y, ray_height = _extent(rays[:-2].reshape(OUTLINE.shape))
        rates = np.subtract(_bearing(*rays[-1]), _bearing(*rays[-2])) / RATE_STEP
        yaw_rate, pitch_rate = target.velocity if math.isnan(target.velocity[0]) else rates.tolist()
        z = self._distance_ahead(target, snapshot, depth, ray_height)
        z = z if z < FARTHEST else math.nan
        return Place(*_bearing(x, y), yaw_rate, pitch_rate, z * math.hypot(x, y, 1), (z * x, z * y, z))

    def _distance_ahead(self, target: Sighting, snapshot: Snapshot, depth: Depth | None, ray_height: float) -> float:
        interference = target.result.interference
        covered = interference.occluded_fraction
        if not target.claimed or covered > MOSTLY_OCCLUDED or (interference.occlusion and math.isnan(covered)):
            return math.nan
        if self._uses_depth:
            if depth is None:
                return math.nan
            if not math.isnan(measured := _measured_depth(target, snapshot, depth)):
                return measured
        if self.target_height and not target.follows_size:
            self.problem = "target_height needs a tracker that does not keep its box at one size, and a new selection"
        # Any occlusion can shorten the box, which would lengthen the range.
        elif self.target_height and target.whole_height and not interference.occlusion and ray_height > 0:
            return self.target_height / ray_height
        return math.nan


def _extent(edges: Array) -> tuple[float, float, float]:
    """The centre's x and y, and the height, at unit distance, of a target whose box's OUTLINE has these rays."""
    # A lens bends the target's edges, and the box touches each only where it bulges furthest.
    left, right, top, bottom = edges[0, :, 0].max(), edges[1, :, 0].min(), edges[2, :, 1].max(), edges[3, :, 1].min()
    x, y = float(left + right) / 2, float(top + bottom) / 2
    # A pointed target is taller than that, but no taller than its box is on the upright through its centre.
    tallest = np.interp(x, *edges[3].T) - np.interp(x, *edges[2].T)
    return x, y, float(np.maximum(bottom - top, tallest / LONGEST_RANGE))


def _measured_depth(target: Sighting, snapshot: Snapshot, depth: Depth) -> float:
    # A fast target is elsewhere in a depth image of another moment, and its box would hold only background.
    shift = np.nan_to_num(target.velocity) * (depth.stamp_ns - snapshot.stamp_ns) / SECOND
    rows, columns = depth.metres.shape
    box = target.result.box.moved(*shift).rescaled(columns / snapshot.image_width, rows / snapshot.image_height)
    return target_depth(depth.metres, box)


def _bearing(x: float, y: float) -> tuple[float, float]:
    """Yaw, then pitch, that turn the optical axis onto the ray (x, y, 1)."""
    return -math.atan(x), math.atan2(y, math.hypot(x, 1))
