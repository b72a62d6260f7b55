"""The camera and its targets in a fixed frame. Without transforms it changes nothing."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from visual_tracker.targets.geometry.transforms import TransformBuffer, UnlinkedError, untransformed
from visual_tracker.targets.geometry.world_track import Observation, WorldTrack
from visual_tracker.targets.snapshot import Forecast, Sighting, Snapshot
from visual_tracker.targets.stream.timeline import Step, Timeline
from visual_tracker.vision.arrays import Array

WORLD_FRAME = "odom"

CAMERA_HEIGHTS = (0.25, 2.5)
"""Metres. A world frame whose origin is this far below the camera is taken to lie on the floor."""

FEET_SLACK, TILT_SLACK = 0.04, 0.01
"""By how much a box may reach below the feet: a share of its height, and radians for a mount that is a little off."""

SIDEWAYS = 0.3
"""The cosine of an angle from the optical axis, beyond which a pixel's motion means nothing."""


class World:
    def __init__(self) -> None:
        self.transforms = TransformBuffer()
        self.frame = WORLD_FRAME
        self.problem = ""
        """Why the last frame has no place in the world."""
        self.is_faulty = False
        """The problem is more than a lack of transforms, which many robots do without."""
        self._tracks: dict[int, WorldTrack] = {}
        self._tracks_frame = self.frame
        self._timeline, self._stamp_ns = Timeline(), 0
        self._camera: Array | None = None
        """From the optical frame to the world's, at the last frame."""
        self._looked_up: tuple[tuple[str, str, int], Array] | None = None

    def advance(self, snapshot: Snapshot, frame_id: str, stamp_ns: int) -> None:
        """Move on to a frame, before its targets are placed."""
        has_jumped = self._timeline.advance(stamp_ns) is Step.BREAK
        if has_jumped or self.frame != self._tracks_frame:
            self._tracks, self._tracks_frame = {}, self.frame
        self._tracks = {target.id: self._tracks.get(target.id) or WorldTrack() for target in snapshot.targets}
        last_ns, self._stamp_ns, self._camera = self._stamp_ns, stamp_ns, None
        try:
            camera = self._camera_at(frame_id, stamp_ns)
            if has_jumped or stamp_ns <= last_ns:
                raise ValueError("the frames' stamps have jumped, or do not advance")
            self._camera, self.problem, self.is_faulty = camera, "", False
        except ValueError as error:
            self.problem = f"No position in {self.frame}: {error}"
            self.is_faulty = not isinstance(error, UnlinkedError)

    def place(self, target: Sighting, seen: Observation) -> Sighting:
        if self._camera is None:
            return target
        return self._tracks[target.id].update(target, seen, self._camera, self._stamp_ns)

    def floor_depths(self, outline: Array, centre: tuple[float, float]) -> tuple[float, float]:
        """A target's depth if it stands on the floor, and the most that it can be. `outline` is its box's (n, 2) rays.

        It is nearer if it flies or stands on something, or if the image cuts off its feet.
        """
        if self._camera is None or not CAMERA_HEIGHTS[0] < self._camera[2, 3] < CAMERA_HEIGHTS[1]:
            return math.inf, math.inf
        axes = self._camera[:3, :3]
        *rays, middle = (np.concatenate([outline, [centre]]).dot(axes[:, :2].T) + axes[:, 2]).tolist()
        drops = [-up / max(math.hypot(east, north), 1e-9) for east, north, up in rays]
        steepest, level = max(drops), math.hypot(*middle[:2])
        slack = FEET_SLACK * (steepest - min(drops)) + TILT_SLACK
        if not (steepest > slack and level > SIDEWAYS):
            return math.inf, math.inf
        height = float(self._camera[2, 3] / level)
        return height / steepest, height / (steepest - slack)

    def forecast(self, stamp_ns: int, frame_id: str, to_pixel: Callable[[Array], Array]) -> dict[int, Forecast]:
        """ValueError if the camera's pose is unknown."""
        if not (self._tracks and stamp_ns > self._stamp_ns and self.frame == self._tracks_frame):
            return {}
        camera, forecasts = self._camera_at(frame_id, stamp_ns), {}
        for target_id, track in self._tracks.items():
            if (point := track.expected(stamp_ns)) is None:
                continue
            now, shift = untransformed(camera, point), None
            x, y = pixel = to_pixel(now)
            if self._camera is not None:
                before = untransformed(self._camera, point)
                if all(each[2] > SIDEWAYS * math.hypot(*each) for each in (before, now)):
                    right, down = pixel - to_pixel(before)
                    shift = float(right), float(down)
            forecasts[target_id] = Forecast(shift, (float(x), float(y)))
        return forecasts

    def _camera_at(self, frame_id: str, stamp_ns: int) -> Array:
        question = self.frame, frame_id, stamp_ns
        if not (self._looked_up and self._looked_up[0] == question):
            self._looked_up = question, self.transforms.lookup(*question)
        return self._looked_up[1]
