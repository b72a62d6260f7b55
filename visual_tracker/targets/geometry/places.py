"""Where targets are. Where a range could be too long, and so lead to a collision, it is NaN."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from visual_tracker.targets.geometry.depth import depth_near
from visual_tracker.targets.geometry.depth_feed import Depth, DepthFeed
from visual_tracker.targets.geometry.lens import Camera
from visual_tracker.targets.geometry.ranging import RangeFinder, Reading
from visual_tracker.targets.geometry.registration import registered
from visual_tracker.targets.geometry.transforms import UnlinkedError
from visual_tracker.targets.geometry.world import World
from visual_tracker.targets.geometry.world_track import Observation
from visual_tracker.targets.snapshot import Forecast, Place, Sighting, Snapshot, bearing
from visual_tracker.vision.arrays import Array

DEPTH_TOLERANCE = 0.1
"""Seconds between a frame's stamp and that of the depth used for it."""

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


NO_RAY = "camera_info's distortion folds over before it reaches the target. Calibrate with the board in the corners too"


class Geometry:
    def __init__(
        self, target_height: float = 0.0, depth_tolerance: float = DEPTH_TOLERANCE, depth_is_aligned: bool = False
    ) -> None:
        """`target_height` is in metres, and 0 if unknown. `depth_is_aligned` skips the check of alignment."""
        self.target_height = target_height
        self.depth_tolerance = depth_tolerance
        self.depth_is_aligned = depth_is_aligned
        self.problem = ""
        """Why a target that was seen in the last frame has no bearing or range, or why an input was set aside."""
        self.world = World()
        """Give its `transforms` the messages of /tf and /tf_static, and targets get a `world` too."""
        self._camera: Camera | None = None
        self._camera_problem = ""
        self._depths = DepthFeed()
        self._depth_info: Any = None
        self._finders: dict[int, RangeFinder] = {}

    def set_camera(self, info: Any, rectified: bool = False) -> None:
        """Take a CameraInfo, and whether the images are rectified."""
        try:
            self._camera, self._camera_problem = Camera(info, rectified), ""
        except ValueError as error:
            self._camera, self._camera_problem = None, str(error)

    def set_depth_camera(self, info: Any) -> None:
        """Take the depth image's own CameraInfo, by which it is registered if it is not aligned."""
        self._depth_info = info

    def focal_length(self, image_width: int, image_height: int) -> float | None:
        """In pixels, for `TargetSet.update`; None without a camera_info that fits the image."""
        with contextlib.suppress(ValueError):
            return self._camera.focal_length(image_width, image_height) if self._camera else None
        return None

    def forecast(self, stamp_ns: int, frame_id: str, image_width: int, image_height: int) -> dict[int, Forecast]:
        """For `TargetSet.update`: what the camera's known motion has done to each target by a new frame."""
        with contextlib.suppress(ValueError):
            if camera := self._camera:
                to_pixel = functools.partial(camera.pixel, image_width=image_width, image_height=image_height)
                return self.world.forecast(stamp_ns, frame_id, to_pixel)
        return {}

    def add_depth(self, stamp_ns: int, size: int, decode: Callable[[], Array], frame_id: str = "") -> None:
        """Take a depth image of `size` bytes. `decode` gives metres, and is called only if it is used."""
        self._depths.add(stamp_ns, size, decode, frame_id)

    def expects_depth(self, stamp_ns: int) -> bool:
        """Whether the last frame has a depth image of its own, and the frame with this stamp has none yet."""
        return self._depths.expects(stamp_ns)

    def locate(self, snapshot: Snapshot, frame_id: str = "", taken_ns: int | None = None) -> Snapshot:
        """The snapshot with each target's `place` and `world`. Call it for every frame, with the image's `frame_id`.

        `taken_ns` is the frame's time on the transforms' clock, if its stamp is not.
        """
        self.problem = self._camera_problem
        camera = self._camera
        taken_ns = snapshot.stamp_ns if taken_ns is None else taken_ns
        depth = self._depth_for(camera, snapshot, frame_id, taken_ns) if camera else None
        self._depths.finish(snapshot.stamp_ns)
        self._finders = {target.id: self._finders.get(target.id) or RangeFinder() for target in snapshot.targets}
        self.world.advance(snapshot, frame_id, taken_ns)
        if camera is None:
            return snapshot
        try:
            targets = [self.world.place(*self._placed(camera, target, snapshot, depth)) for target in snapshot.targets]
        except ValueError as error:
            self.problem = str(error)
            return snapshot
        return dataclasses.replace(snapshot, targets=tuple(targets))

    def _depth_for(self, camera: Camera, snapshot: Snapshot, frame_id: str, taken_ns: int) -> Depth | None:
        if not (self._depths.has_begun and any(target.claimed for target in snapshot.targets)):
            return None
        try:
            depth = self._depths.fresh(snapshot, self.depth_tolerance)
            if not self.depth_is_aligned:
                depth = self._aligned(depth, camera, snapshot, frame_id, taken_ns)
        except ValueError as error:
            self.problem = str(error)
            return None
        return depth

    def _aligned(self, depth: Depth, camera: Camera, snapshot: Snapshot, frame_id: str, taken_ns: int) -> Depth:
        info, source_frame = self._depth_info, self._depths.frame_id
        if info and info.header.frame_id == source_frame and source_frame.lstrip("/") not in ("", frame_id.lstrip("/")):
            with contextlib.suppress(UnlinkedError):
                pose = self.world.transforms.lookup(frame_id, source_frame, taken_ns)
                size = snapshot.image_width, snapshot.image_height
                return depth._replace(metres=registered(depth.metres, Camera(info), pose, camera, size))
        self._depths.check_alignment(depth, snapshot, frame_id)
        return depth

    def _placed(
        self, camera: Camera, target: Sighting, snapshot: Snapshot, depth: Depth | None
    ) -> tuple[Sighting, Observation]:
        size = snapshot.image_width, snapshot.image_height
        box = target.result.box.clipped(*size)  # A calibration says nothing of what is outside the image.
        outline = (OUTLINE * (box.width, box.height) + (box.x, box.y)).reshape(-1, 2)
        motion = np.outer((0, RATE_STEP), np.nan_to_num(target.velocity)) + box.centre
        rays = camera.rays(np.concatenate([outline, motion]), *size)
        x, y, ray_width, ray_height = _extent(rays[:-2].reshape(OUTLINE.shape))
        rates = np.subtract(bearing(*rays[-1]), bearing(*rays[-2])) / RATE_STEP
        yaw_rate, pitch_rate = target.velocity if math.isnan(target.velocity[0]) else rates.tolist()
        reading = Reading()
        if target.claimed and np.isnan(rays).any():
            reading = Reading(problem=NO_RAY)
        elif target.claimed and ray_height > 0:
            finder = self._finders[target.id]
            reading = finder.distance_ahead(target, snapshot, depth, self.target_height, ray_height / box.height)
        z, on_floor = reading.metres, math.inf
        if target.claimed and self.target_height and not reading.is_from_depth:
            on_floor, most = self.world.floor_depths(rays[:-2], (x, y))
            z = min(z, most)
        if (self._depths.has_begun and depth is None) or not z < FARTHEST:
            z = math.nan
        self.problem = self.problem or reading.problem
        place = Place(*bearing(x, y), yaw_rate, pitch_rate, z * math.hypot(x, y, 1), (z * x, z * y, z))
        seen = Observation((abs(ray_width), ray_height), reading.is_from_depth, on_floor)
        if depth and reading.is_from_depth:
            seen = seen._replace(depth_near=functools.partial(depth_near, depth.metres, depth.box_of(target, snapshot)))
        return dataclasses.replace(target, place=place), seen


def _extent(edges: Array) -> tuple[float, float, float, float]:
    """The centre's x and y, the width and the height at unit distance, from the rays of a box's OUTLINE."""
    # A lens bends the target's edges, and the box touches each only where it bulges furthest.
    left, right, top, bottom = edges[0, :, 0].max(), edges[1, :, 0].min(), edges[2, :, 1].max(), edges[3, :, 1].min()
    x, y = float(left + right) / 2, float(top + bottom) / 2
    # A pointed target is taller than that, but no taller than its box is on the upright through its centre.
    tallest = np.interp(x, *edges[3].T) - np.interp(x, *edges[2].T)
    return x, y, float(right - left), float(np.maximum(bottom - top, tallest / LONGEST_RANGE))
