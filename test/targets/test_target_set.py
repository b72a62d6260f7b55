import math

import cv2
import numpy as np
import pytest
from test_stream_time import PERIOD, TODAY, unruly_stamps

from support.photo_stage import START, render, swaying
from visual_tracker.stamps import SECOND
from visual_tracker.targets import TargetSet
from visual_tracker.trackers import State, tracker_type
from visual_tracker.vision.boxes import Box, overlap

OTHER = Box(230.0, 160.0, 52.0, 52.0)


class Stream:
    """Feeds a TargetSet as the node does."""

    def __init__(self, *arguments):
        self.faults, self.decodes = [], 0
        self.targets = TargetSet(*arguments, on_fault=lambda *fault: self.faults.append(fault))
        self.stamp = TODAY

    def show(self, image, stamp=None):
        def decode():
            self.decodes += 1
            return image

        self.stamp = self.stamp + PERIOD if stamp is None else stamp
        return self.targets.update(image, self.stamp, undecoded=(image.nbytes, decode))

    def hold(self, image, count=15):
        return [self.show(image) for _ in range(count)][-1]


def following(*arguments):
    stream = Stream(*arguments)
    stream.targets.select(START)
    stream.hold(render(START), 5)
    return stream


def is_on(target, box):
    return target.claimed and overlap(target.result.box, box) > 0.6


def test_a_box_chosen_before_any_frame_starts_on_the_first():
    stream = Stream()
    assert stream.targets.select(START) == 1
    snapshot = stream.show(render(START))
    assert (snapshot.primary.result.box, snapshot.primary.result.state) == (START, State.TRACKING)
    assert (snapshot.image_width, snapshot.image_height, snapshot.stamp_ns) == (320, 240, stream.stamp)


def test_a_first_box_outside_the_frame_is_reported_and_dropped():
    stream = Stream()
    stream.targets.select((900, 10, 20, 20))
    snapshot = stream.show(render())
    assert (snapshot.targets, snapshot.primary_id) == ((), 0)
    assert "320x240" in str(stream.faults[0][1])


def test_velocity_is_in_pixels_a_second():
    stream = following()
    target = [stream.show(render(START.moved(3 * index, -index))) for index in range(25)][-1].primary
    assert target.velocity == pytest.approx((90, -30), abs=10)
    assert target.time_since_seen == 0


def test_losing_or_removing_the_primary_promotes_no_other():
    stream = following()
    stream.show(render(START, OTHER))
    assert stream.targets.select(OTHER, add=True) == 2
    snapshot = stream.hold(render(None, OTHER))
    assert (snapshot.primary_id, snapshot.primary.claimed) == (1, False)
    assert 0.2 < snapshot.primary.time_since_seen <= snapshot.primary.interference_duration <= 0.5
    assert is_on(snapshot.targets[1], OTHER)
    stream.targets.remove(1)
    snapshot = stream.show(render(None, OTHER))
    assert (snapshot.primary_id, [target.id for target in snapshot.targets]) == (0, [2])


def test_ids_are_never_reused():
    stream = following()
    stream.targets.remove()
    assert stream.targets.select(START) == 2
    stream.targets.clear()
    assert stream.targets.select(START) == 3


def test_selecting_again_equals_a_fresh_start():
    used, fresh = following(), Stream()
    used.show(render(START, OTHER))
    fresh.show(render(START, OTHER), used.stamp)
    for stream in (used, fresh):
        stream.targets.select(OTHER)
    for index in range(10):
        image = render(START, OTHER.moved(-2 * index, 0))
        assert repr(used.show(image).primary.result) == repr(fresh.show(image).primary.result)


@pytest.mark.parametrize(
    ("box", "age", "reason"),
    [
        ((10, 10, -20, 20), None, "at least 2 pixels"),
        ((10, 10, math.nan, 20), None, "finite"),
        ((400, 10, 20, 20), None, "inside the 320x240 image"),
        (START, 2.1, "the limit is 2 s"),
        (START, 1.0, "the stream began since"),
        (START, -1.0, "after the newest frame"),
    ],
)
def test_a_refused_selection_names_the_cause_and_changes_nothing(box, age, reason):
    stream = following()
    with pytest.raises(ValueError, match=reason):
        stream.targets.select(box, 0 if age is None else stream.stamp - round(age * SECOND))
    assert is_on(stream.show(render(START)).primary, START)
    assert stream.targets.select(START) == 2


def test_targets_above_the_limit_are_refused():
    stream = following()
    stream.targets.max_targets = 2
    stream.targets.select(OTHER, add=True)
    with pytest.raises(ValueError, match="limit of 2 targets"):
        stream.targets.select(OTHER, add=True)
    assert stream.targets.select(OTHER) == 3


def test_a_late_box_catches_up_over_several_frames_and_is_lost_until_then():
    stream = Stream()
    stamps = [stream.show(render(swaying(index))).stamp_ns for index in range(61)]
    assert stream.decodes == 0
    stream.targets.select(swaying(0), stamps[0])
    claims = []
    for index in range(61, 80):
        stream.decodes = 0
        target = stream.show(render(swaying(index))).primary
        assert stream.decodes <= 5
        claims.append(target.claimed)
        assert is_on(target, swaying(index)) == target.claimed
    assert claims == [False] * 14 + [True] * 5


@pytest.mark.parametrize("method", ["update", "settle"])
def test_an_exception_in_a_tracker_loses_that_target_alone(monkeypatch, method):
    stream, kind = following("kcf"), tracker_type("kcf")
    stream.show(render(START, OTHER))
    stream.targets.select(OTHER, add=True)

    def fail_once(*_, **__):
        monkeypatch.undo()
        raise ZeroDivisionError

    monkeypatch.setattr(kind, method, fail_once)
    first, second = stream.hold(render(START, OTHER), 3).targets
    assert not first.claimed
    assert is_on(second, OTHER)
    assert [(target_id, type(error)) for target_id, error in stream.faults] == [(1, ZeroDivisionError)]


def test_answering_before_learning_changes_no_result():
    at_once, later = TargetSet(), TargetSet()
    for targets in (at_once, later):
        targets.select(START)
    for index in range(30):
        image, stamp = render(swaying(index)), TODAY + index * PERIOD
        assert repr(later.update(image, stamp, settle=False)) == repr(at_once.update(image, stamp))
        later.settle()


def test_a_new_tracker_takes_over_only_on_a_tracking_frame(monkeypatch):
    stream, kind, started_on = following(), tracker_type("kcf"), []
    init = kind.init
    assert not stream.hold(render()).primary.claimed
    monkeypatch.setattr(kind, "init", lambda *arguments: started_on.append(arguments[2]) or init(*arguments))
    stream.targets.use_tracker("kcf", {"window": 3})
    stream.hold(render(), 3)
    assert not started_on
    target = stream.hold(render(START), 30).primary
    assert (target.id, is_on(target, START)) == (1, True)
    assert [overlap(box, START) > 0.7 for box in started_on] == [True]


@pytest.mark.parametrize("jump", [-60, 60], ids=["time runs backwards", "camera restarts"])
def test_after_a_break_the_target_is_lost_until_it_is_verified(jump):
    stream = following()
    assert not stream.show(render(None, START), stream.stamp + jump * SECOND).primary.claimed
    assert not stream.hold(render(None, START), 5).primary.claimed
    target = stream.hold(render(START.moved(100, 40)), 30).primary
    assert (target.id, is_on(target, START.moved(100, 40))) == (1, True)
    assert target.velocity == pytest.approx((0, 0), abs=15)


WRONG_STAMPS = {
    "one a millisecond backward": lambda index: (
        (index - 1) * PERIOD - SECOND // 1000 if index == 20 else index * PERIOD
    ),
    "one a minute old": lambda index: index * PERIOD - 60 * SECOND * (index == 20),
    "a gap": lambda index: index * PERIOD + 2 * SECOND * (index >= 20),
    "the clock wraps": lambda index: index * PERIOD - 4295 * SECOND * (index >= 20),
    "microseconds for nanoseconds": lambda index: index // 30 * SECOND + index % 30 * PERIOD // 1000,
    "a coarse clock": lambda index: index // 3 * 3 * PERIOD,
}


@pytest.mark.parametrize("name", WRONG_STAMPS)
def test_wrong_stamps_over_unbroken_pictures_keep_the_track_and_give_no_wrong_velocity(name):
    stream = Stream()
    stream.targets.select(START)
    for index in range(40):
        box = START.moved(3 * index, 0)
        target = stream.show(render(box), TODAY + WRONG_STAMPS[name](index)).primary
        assert is_on(target, box), index
        assert math.isnan(target.velocity[0]) or target.velocity[0] == pytest.approx(90, rel=0.35), index
        assert index != 20 or math.isnan(target.velocity[0])


def test_a_stamp_that_slips_is_no_rewind():
    stream = following()
    stream.hold(render(START), 5)
    assert (stream.targets.is_rewind(stream.stamp - PERIOD), stream.targets.is_rewind(TODAY)) == (False, True)


def test_the_tracker_hears_of_a_zoom_and_a_new_resolution_is_none(monkeypatch):
    targets, kind, zooms = TargetSet("kcf"), tracker_type("kcf"), []
    update = kind.update
    monkeypatch.setattr(kind, "update", lambda *a, **named: zooms.append(named["context"].zoom) or update(*a, **named))
    targets.select(START)
    for index, (scale, focal_length) in enumerate([(1, None), (1, 300), (1, 330), (1, None), (1, 660), (2, 1320)]):
        targets.update(cv2.resize(render(START), None, fx=scale, fy=scale), index * PERIOD, focal_length=focal_length)
    assert zooms == pytest.approx([1, 1.1, 1, 2, 1])


def test_a_change_of_resolution_keeps_the_target():
    snapshot = following().hold(cv2.resize(render(START), (640, 480)))
    assert snapshot.image_width == 640
    assert is_on(snapshot.primary, START.rescaled(2, 2))


@pytest.mark.parametrize("stamp", [0, TODAY])
def test_stamps_that_stand_still_do_not_disturb_tracking(stamp):
    stream = Stream()
    stream.targets.select(START)
    assert all(is_on(stream.show(render(swaying(index)), stamp).primary, swaying(index)) for index in range(30))


@pytest.mark.parametrize("seed", range(3))
def test_any_stamps_leave_results_finite_and_the_target_recoverable(seed):
    stream, image = following(), render(START)
    for stamp in unruly_stamps(seed, 60):
        target = stream.show(image, stamp).primary
        assert np.isfinite(target.result.box).all()
        assert target.time_since_seen >= 0
        assert is_on(target, START) == target.claimed
    assert is_on(stream.hold(image).primary, START)
    assert not stream.faults


def test_without_frames_every_target_is_lost():
    stream = following()
    target = stream.targets.without_frames(stream.stamp, SECOND).primary
    assert (target.result.state, target.result.confidence, target.time_since_seen) == (State.LOST, 0, 1)
    assert is_on(stream.show(render(START)).primary, START)
