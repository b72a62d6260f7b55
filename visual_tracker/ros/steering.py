"""follow_node's control law: turn toward the primary target, match its speed, and close to a set distance."""

from __future__ import annotations

import collections
import itertools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from visual_tracker.targets.messages import primary_target
from visual_tracker.targets.snapshot import line_of_sight
from visual_tracker.trackers.result import State
from visual_tracker.trackers.settings import Settings, setting
from visual_tracker.vision.arrays import Array

SAME_THING = 0.5
"""Metres. A range that differs by more from the target's place in the world is of something else."""

BRAKING = 0.4
"""Metres inside `distance`, over which the target's speed ceases to count."""


@dataclass(frozen=True)
class FollowSettings(Settings):
    distance: float = setting(1.5, "Metres to keep between the camera and the target", (0.1, 100.0))
    drive_gain: float = setting(1.0, "Metres a second for each metre of error in range", (0.0, 10.0))
    turn_gain: float = setting(
        2.0, "Radians a second for each radian of yaw; lower it if the robot weaves", (0.0, 20.0)
    )
    tilt_gain: float = setting(0.0, "Likewise for pitch, sent as angular.y, for a gimbal", (0.0, 20.0))
    max_speed: float = setting(0.5, "Metres a second forward; 0 only turns", (0.0, 20.0))
    max_reverse_speed: float = setting(0.0, "Metres a second backward, where the camera cannot see", (0.0, 20.0))
    max_turn_rate: float = setting(1.0, "Radians a second, in yaw and in pitch", (0.0, 20.0))
    min_confidence: float = setting(0.3, "Stop while the target's confidence is below this", (0.0, 1.0))
    timeout: float = setting(0.25, "Stop after this many seconds without a result", (0.01, 10.0))
    max_age: float = setting(0.5, "Stop when a result's stamp is more than this many seconds from now", (0.01, 1e10))
    search_time: float = setting(0.0, "Seconds to turn on the spot toward a lost target", (0.0, 60.0))
    stamped: str = setting(
        "auto", "Publish TwistStamped, not Twist; auto matches the subscriber", choices=("auto", "true", "false")
    )
    frame_id: str = setting("base_link", "The base's frame, in which it steers if a transform leads there")

    def __post_init__(self) -> None:
        object.__setattr__(self, "stamped", str(self.stamped).lower())  # YAML makes a truth value of it
        super().__post_init__()


class Command(NamedTuple):
    """Metres and radians a second, signed as in REP 103."""

    reason: str
    speed: float = 0.0
    turn_rate: float = 0.0
    tilt_rate: float = 0.0

    @property
    def is_stop(self) -> bool:
        return self.reason.startswith("stopped")


class Motion(NamedTuple):
    """The target's position, and its velocity over the ground, on the base's axes."""

    position: Array
    velocity: Array


class Pace:
    """Whether results keep coming within the timeout. If they did not, the robot would lurch once for each."""

    REMEMBERED = 6

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._arrivals: collections.deque[float] = collections.deque(maxlen=self.REMEMBERED)

    def note_result(self, seconds: float) -> None:
        self._arrivals.append(seconds)

    @property
    def refusal(self) -> Command | None:
        late = [later - earlier > self._timeout for earlier, later in itertools.pairwise(self._arrivals)]
        # One late result among prompt ones is a hiccup.
        if sum(late) < 2 and late != [True]:
            return None
        return Command(
            f"stopped: results come more than timeout, {self._timeout:g} s, apart. Raise the camera's rate, or else "
            "timeout, max_age and the tracker's frame_timeout to twice its period"
        )


def steer(
    boxes: Any, age: float, settings: FollowSettings, mount: Array | None = None, motion: Motion | None = None
) -> Command:
    """The answer to a TargetBoxArray whose frame was taken `age` seconds ago.

    `mount` is the 4×4 transform from the optical frame to the base's at that time.
    """
    target = primary_target(boxes)
    if target is None:
        return Command("stopped: no primary target")
    is_seen = target.state in (State.TRACKING, State.INTERFERED)
    has_bearing = math.isfinite(target.yaw) and math.isfinite(target.pitch)
    if not (is_seen or (settings.search_time and has_bearing and target.time_since_seen < settings.search_time)):
        return Command("stopped: the target is lost")
    if abs(age) > settings.max_age:
        return Command("stopped: results are stamped more than max_age from now; check delay, clocks and use_sim_time")
    if is_seen and not target.confidence >= settings.min_confidence:
        return Command("stopped: the target's confidence is below min_confidence")
    if not has_bearing:
        return Command("stopped: the target has no bearing; the tracker needs a calibrated camera_info")

    has_range = is_seen and 0 < target.range < math.inf
    yaw, pitch = target.yaw, target.pitch
    if mount is not None:
        yaw, pitch = _bearing_from_base(target, target.range if has_range else settings.distance, mount, settings)
    limit = settings.max_turn_rate
    turn_rate = _within(settings.turn_gain * yaw, -limit, limit)
    tilt_rate = _within(settings.tilt_gain * pitch, -limit, limit)
    if not is_seen:
        return Command("turning only: the target is lost, and search_time is not over", 0.0, turn_rate)
    if not has_range:
        reason = (
            "turning only: the target has no range; the tracker needs depth or target_height, and its log says more"
        )
        return Command(reason, 0.0, turn_rate, tilt_rate)
    gap = target.range - settings.distance
    wanted = settings.drive_gain * gap
    if motion and mount is not None and settings.drive_gain:
        wanted += _speed_away(motion, mount, target.range, gap)
    # Driving closes only the part of the gap that lies ahead.
    speed = _within(wanted * max(math.cos(yaw), 0.0), -settings.max_reverse_speed, settings.max_speed)
    reason = "following"
    if not speed:
        is_held_back = not (settings.max_speed and settings.drive_gain)
        reason += ", without driving: " + (
            "max_speed or drive_gain is 0"
            if gap > 0 and is_held_back
            else "the target is within distance, coming nearer, or not ahead"
        )
    return Command(reason, speed, turn_rate, tilt_rate)


def _bearing_from_base(target: Any, distance: float, mount: Array, settings: FollowSettings) -> tuple[float, float]:
    """Yaw about the base's upright, and pitch from the camera's axis."""
    sight, axis = mount[:3, :3] @ line_of_sight(target.yaw, target.pitch), mount[:3, 2]
    pitch = _dip(sight) - _dip(axis)
    if not settings.max_speed:  # What cannot drive may be a gimbal, which must aim the camera and not the base.
        return math.remainder(math.atan2(sight[1], sight[0]) - math.atan2(axis[1], axis[0]), math.tau), pitch
    ahead, left, _ = mount[:3, 3] + distance * sight
    return math.atan2(left, ahead), pitch


def _dip(direction: Array) -> float:
    return math.atan2(-direction[2], math.hypot(*direction[:2]))


def _speed_away(motion: Motion, mount: Array, measured_range: float, gap: float) -> float:
    """The part of the target's speed to match. None while the range is that of something in front of it."""
    offset = motion.position - mount[:3, 3]
    if not (abs(math.hypot(*offset) - measured_range) < SAME_THING and np.isfinite(motion.velocity).all()):
        return 0.0
    speed = float(motion.velocity[:2] @ offset[:2]) / max(math.hypot(*offset[:2]), 1e-6)
    return min(speed, speed * _within(1 + gap / BRAKING, 0.0, 1.0))


def _within(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
