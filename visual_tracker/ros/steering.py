"""follow_node's control law: turn toward the primary target and close to a set distance, in proportion to the error."""

from __future__ import annotations

import collections
import itertools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from visual_tracker.trackers.result import State
from visual_tracker.trackers.settings import Settings, setting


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
    stamped: str = setting(
        "auto", "Publish TwistStamped, not Twist; auto matches the subscriber", choices=("auto", "true", "false")
    )
    frame_id: str = setting("base_link", "The frame named in TwistStamped")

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


def steer(boxes: Any, age: float, settings: FollowSettings) -> Command:
    """The answer to a TargetBoxArray whose frame was taken `age` seconds ago."""
    target = next((target for target in boxes.targets if boxes.primary_id and target.id == boxes.primary_id), None)
    if target is None:
        return Command("stopped: no primary target")
    if target.state not in (State.TRACKING, State.INTERFERED):
        return Command("stopped: the target is lost")
    if abs(age) > settings.max_age:
        return Command("stopped: results are stamped more than max_age from now; check delay, clocks and use_sim_time")
    if not target.confidence >= settings.min_confidence:
        return Command("stopped: the target's confidence is below min_confidence")
    if not (math.isfinite(target.yaw) and math.isfinite(target.pitch)):
        return Command("stopped: the target has no bearing; the tracker needs a calibrated camera_info")

    limit = settings.max_turn_rate
    turn_rate = _within(settings.turn_gain * target.yaw, -limit, limit)
    tilt_rate = _within(settings.tilt_gain * target.pitch, -limit, limit)
    if not 0 < target.range < math.inf:
        reason = (
            "turning only: the target has no range; the tracker needs depth or target_height, and its log says more"
        )
        return Command(reason, 0.0, turn_rate, tilt_rate)
    # Driving closes only the part of the gap that lies ahead.
    gap = (target.range - settings.distance) * max(math.cos(target.yaw), 0.0)
    speed = _within(settings.drive_gain * gap, -settings.max_reverse_speed, settings.max_speed)
    reason = "following"
    if not speed:
        reason += ", without driving: " + (
            "the target is within distance" if gap <= 0 else "max_speed or drive_gain is 0"
        )
    return Command(reason, speed, turn_rate, tilt_rate)


def _within(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
