import itertools
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from visual_tracker.msg import TargetBox, TargetBoxArray

from visual_tracker.ros.steering import FollowSettings, Pace, steer

DEFAULTS = FollowSettings()


def boxes(primary_id=1, **fields):
    target = {"id": 1, "state": TargetBox.TRACKING, "confidence": 0.9, "yaw": 0.1, "pitch": 0.2, "range": 1.8} | fields
    return TargetBoxArray(primary_id=primary_id, targets=[TargetBox(**target)])


def test_it_turns_toward_the_target_and_closes_the_gap():
    assert steer(boxes(), 0.1, DEFAULTS)[1:] == pytest.approx((0.3 * math.cos(0.1), 0.2, 0))
    assert steer(boxes(yaw=-0.1), 0.1, DEFAULTS).turn_rate == pytest.approx(-0.2)


def test_it_backs_away_and_tilts_only_if_allowed():
    assert steer(boxes(range=0.5), 0.1, DEFAULTS).speed == 0
    command = steer(boxes(range=0.5), 0.1, FollowSettings(max_reverse_speed=0.2, tilt_gain=2))
    assert (command.speed, command.tilt_rate) == pytest.approx((-0.2, 0.4))


@pytest.mark.parametrize("unknown", [math.nan, math.inf, 0.0, -1.0])
def test_without_a_range_it_only_turns(unknown):
    assert steer(boxes(range=unknown), 0.1, DEFAULTS)[1:] == pytest.approx((0, 0.2, 0))


@pytest.mark.parametrize(
    ("message", "age", "reason"),
    [
        (TargetBoxArray(), 0, "no primary"),
        (boxes(primary_id=0), 0, "no primary"),
        (boxes(primary_id=2), 0, "no primary"),
        (boxes(state=TargetBox.LOST), 0, "lost"),
        (boxes(state=7), 0, "lost"),
        (boxes(), 0.6, "max_age"),
        (boxes(), -0.6, "max_age"),
        (boxes(confidence=0.1), 0, "confidence"),
        (boxes(confidence=math.nan), 0, "confidence"),
        (boxes(yaw=math.nan), 0, "camera_info"),
    ],
)
def test_in_doubt_it_stops_and_says_why(message, age, reason):
    command = steer(message, age, DEFAULTS)
    assert command[1:] == (0, 0, 0)
    assert reason in command.reason


@settings(derandomize=True, deadline=None)
@given(st.floats(width=32), st.floats(width=32), st.floats(width=32))
def test_no_input_exceeds_the_limits(yaw, pitch, distance):
    command = steer(boxes(yaw=yaw, pitch=pitch, range=distance), 0, FollowSettings(tilt_gain=2))
    assert 0 <= command.speed <= DEFAULTS.max_speed
    assert abs(command.turn_rate) <= DEFAULTS.max_turn_rate >= abs(command.tilt_rate)


@pytest.mark.parametrize(
    ("distance", "changes", "reason"),
    [(math.nan, {}, "target_height"), (1.0, {}, "within distance"), (3.0, {"max_speed": 0}, "max_speed")],
)
def test_it_says_why_it_does_not_drive(distance, changes, reason):
    assert reason in steer(boxes(range=distance), 0, FollowSettings(**changes)).reason


@pytest.mark.parametrize(
    ("gaps", "refusals"),
    [
        ([0.34] * 8, [True] * 8),
        ([0.5, 0.01, 0.49, 0.5, 0.01, 0.49], [True, False, True, True, True, True]),
        ([0.2] * 8, [False] * 8),
        ([0.1, 0.1, 3.0, 0.1], [False] * 4),
        ([0.5, 0.5] + [0.1] * 5, [True] * 5 + [False] * 2),
    ],
    ids=["3 Hz", "2 Hz with the tracker's own time-outs", "5 Hz", "a hiccup", "a camera that recovers"],
)
def test_results_that_keep_missing_the_timeout_are_refused(gaps, refusals):
    pace, refused = Pace(DEFAULTS.timeout), []
    for arrival in itertools.accumulate([0, *gaps]):
        pace.note_result(arrival)
        refused.append(bool(pace.refusal))
    assert refused == [False, *refusals]
