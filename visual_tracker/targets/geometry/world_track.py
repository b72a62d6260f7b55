"""One target in the world frame: what its box and range say of its place, and whether they can be its own."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from visual_tracker.stamps import SECOND
from visual_tracker.targets.geometry.motion_filter import Measurement, MotionFilter
from visual_tracker.targets.geometry.transforms import transformed, untransformed
from visual_tracker.targets.snapshot import UNKNOWN_POINT, Place, Sighting, WorldState, bearing
from visual_tracker.trackers import State
from visual_tracker.vision.arrays import Array

COAST = SECOND
"""How long after its last measurement a target's motion is carried on."""

GIVE_UP = 2 * SECOND
"""After this long without one, the filter starts afresh on whatever is in the box."""

APART = 0.4
"""Metres. A rival that comes nearer than this to the target's place is the target."""

FAR = 100.0
"""Metres at which a target that never had a range is placed, so that only the camera's turning moves it."""

THICKNESS, DEEPEST = 0.55, 0.165
"""Depth sees a target's front. Its middle lies behind by this share of its box's shorter side, up to these metres.

The limit suits people, whose box is widest when they face the camera and so are thinnest.
"""

BOX_NOISE, BOX_BIAS = 0.08, 0.005
"""Standard deviations of a box's centre, over the box's mean side. A walker's sways with each stride."""

CUT_DOUBT = 2.0
"""How many times worse that is when the image cuts the box."""


class RangeError(NamedTuple):
    """Standard deviations in metres, as polynomials of the range, from the constant up."""

    noise: tuple[float, float, float]
    bias: tuple[float, float, float]


DEPTH_ERROR = RangeError(noise=(0.02, 0.0, 0.0015), bias=(0.022, 0.0, 0.001))
"""A stereo camera's grows with the square of the range. The constant is a walker's swinging limbs."""

SIZE_ERROR = RangeError(noise=(0.0, 0.04, 0.0), bias=(0.0, 0.08, 0.0))
SIZE_AND_FLOOR_ERROR = RangeError(noise=(0.0, 0.03, 0.0), bias=(0.0, 0.018, 0.0))

STANDING, FLOOR_WEIGHT = 1.3, 0.7
"""A target stands on the floor if that puts it under this many times as far as its size does, which errs short."""

FARTHEST_FLOOR = 0.1
"""The most that the floor may add, as a share of the depth. More comes of a box that has let go of the legs."""

DISCORD = 0.6
"""The share of the rest that counts as error, since either may be wrong: a crossing can leave the size too large."""


class Observation(NamedTuple):
    """What a frame shows of a target, besides its place."""

    extent: tuple[float, float] = (math.nan, math.nan)
    """The box's width and height at unit distance."""
    is_from_depth: bool = False
    on_floor: float = math.inf
    """Its depth if it stands on the floor."""
    depth_near: Callable[[float], float] = lambda _: math.nan
    """The depth of a surface in the box that is at about a given depth, or NaN."""


class WorldTrack:
    def __init__(self) -> None:
        self._filter: MotionFilter | None = None
        self._rival: MotionFilter | None = None
        """Follows what is in the box in place of the target, so that it is not taken for it as the gate widens."""
        self._anchor: Array | None = None
        """Where it was last seen, or a point in that direction."""
        self._anchor_ns, self._range = 0, FAR
        self._clear_ns = 0
        """When the nearest thing in the box was last the target."""

    def expected(self, stamp_ns: int) -> Array | None:
        if self._filter and self._anchor_ns - self._filter.measured_ns < COAST:
            return self._filter.position_at(min(stamp_ns, self._filter.measured_ns + COAST))
        return self._anchor

    def update(self, target: Sighting, seen: Observation, camera: Array, stamp_ns: int) -> Sighting:
        """The target with its `world`. `camera` takes points from the optical frame to the world's."""
        if not target.claimed:
            return self._as_expected(target, camera, stamp_ns)
        place = target.place
        if math.isnan(place.yaw):
            return target
        if self._filter and stamp_ns - self._filter.measured_ns > GIVE_UP and not math.isnan(place.range):
            self._filter = None
        if self._filter:
            self._filter.predict(stamp_ns)
        if not math.isnan(place.range):
            target = self._measure(target, seen, camera, stamp_ns)
        is_known = self._filter and stamp_ns - self._filter.measured_ns <= COAST
        if self._filter and is_known:
            self._range = math.dist(self._filter.state[:3], camera[:3, 3])
            x, y, z, east, north, up = self._filter.state[:6].tolist()
            target = replace(target, world=WorldState((x, y, z), (east, north, up), self._filter.covariance))
        self._anchor, self._anchor_ns = transformed(camera, self._range * place.direction), stamp_ns
        return target

    def _measure(self, target: Sighting, seen: Observation, camera: Array, stamp_ns: int) -> Sighting:
        place = target.place
        measurement = _measurement(target, seen, camera, place.position[2])
        if self._filter is None:
            self._filter, self._rival, self._clear_ns = MotionFilter(measurement, stamp_ns), None, stamp_ns
            return target
        if not self._is_rivals(measurement, self._filter, stamp_ns) and self._filter.correct(measurement):
            self._clear_ns = stamp_ns
            return target
        self._rival = self._rival or MotionFilter(measurement, stamp_ns)
        duration = max(target.interference_duration, (stamp_ns - self._clear_ns) / SECOND)
        expected = float(untransformed(camera, self._filter.state[:3])[2])
        if place.position[2] > expected:  # A nearer thing keeps its range, so that a robot stops for it.
            place = replace(place, range=math.nan, position=UNKNOWN_POINT)
        elif not math.isnan(behind := seen.depth_near(expected)):
            self._filter.correct(_measurement(target, seen, camera, behind, CUT_DOUBT))
        interference = replace(target.result.interference, occlusion=True)
        result = replace(target.result, state=State.INTERFERED, interference=interference)
        return replace(target, result=result, place=place, interference_duration=duration)

    def _is_rivals(self, measurement: Measurement, own: MotionFilter, stamp_ns: int) -> bool:
        if rival := self._rival:
            rival.predict(stamp_ns)
            to_rival, to_own = (math.dist(each.state[:3], measurement.position) for each in (rival, own))
            is_apart = math.dist(rival.state[:3], own.state[:3]) > APART
            if is_apart and to_rival < to_own and rival.correct(measurement):
                return True
        self._rival = None
        return False

    def _as_expected(self, target: Sighting, camera: Array, stamp_ns: int) -> Sighting:
        """A lost target's bearing is that of where it should be, even behind the camera."""
        if (expected := self.expected(stamp_ns)) is None:
            return target
        return replace(target, place=Place(*bearing(*untransformed(camera, expected))))


def _measurement(target: Sighting, seen: Observation, camera: Array, depth: float, doubt: float = 1.0) -> Measurement:
    """`depth` is along the optical axis. `doubt` multiplies the noise across the line of sight."""
    direction, (width, height) = target.place.direction, np.multiply(seen.extent, depth)
    error, discord = DEPTH_ERROR if seen.is_from_depth else SIZE_ERROR, 0.0
    if not target.truncated and seen.on_floor < STANDING * depth:
        depth += FLOOR_WEIGHT * min(seen.on_floor - depth, FARTHEST_FLOOR * depth)
        error, discord = SIZE_AND_FLOOR_ERROR, DISCORD * (seen.on_floor - depth)
    distance = depth / direction[2]
    if seen.is_from_depth:
        distance += min(THICKNESS * min(width, height), DEEPEST)
    sight = camera[:3, :3] @ direction
    along = np.outer(sight, sight)
    across = (np.eye(3) - along) * width * height
    noise, bias = np.dot(error, (1, distance, distance**2))
    # A box that the image cuts is off-centre, and mostly in height.
    upright = np.diag([0, 0, (CUT_DOUBT * BOX_NOISE * height) ** 2 * target.truncated])
    return Measurement(
        camera[:3, 3] + distance * sight,
        noise**2 * along + (doubt * BOX_NOISE) ** 2 * across + upright,
        (bias**2 + discord**2) * along + BOX_BIAS**2 * across + upright,
    )
