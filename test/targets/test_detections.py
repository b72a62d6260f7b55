import math

import numpy as np
import pytest

from support.photo_stage import START, render
from visual_tracker.targets import TargetSet
from visual_tracker.targets.detections.feed import MAX_BOXES
from visual_tracker.vision.boxes import overlap

EPOCH, TENTH = 1_700_000_000 * 10**9, 10**8
ON_TARGET, OTHER, THIRD = [*START, 0.8], [200, 40, 30, 60, 0.7], [250, 140, 30, 60, 0.6]


def followed(frames=4, stamp_of=lambda frame: EPOCH + frame * TENTH):
    targets = TargetSet()
    targets.freeze_after = 0
    targets.select(START)
    for frame in range(frames):
        targets.update(render(START), stamp_of(frame))
    return targets


def test_each_target_gets_them_in_its_own_time_also_for_a_frame_that_was_skipped(offered):
    targets = followed()
    targets.select(START, add=True)
    targets.update(render(START), EPOCH + 5 * TENTH)
    assert targets.add_detections([OTHER], EPOCH + 4 * TENTH)
    assert offered == [([OTHER], 0.4), ([OTHER], 0.1)]


def test_those_of_a_frame_that_is_about_to_come_wait_for_it(offered):
    targets = followed()
    targets.add_detections([OTHER], EPOCH + 4 * TENTH)
    assert not offered
    targets.update(render(START), EPOCH + 4 * TENTH)
    assert offered == [([OTHER], 0.4)]


def test_the_class_is_learnt_from_what_matches_and_outlasts_a_slip(offered):
    targets = followed(6)
    targets.add_detections([OTHER], EPOCH, ["chair"])
    assert not offered
    for frame, name in enumerate(["cup", "cup", "chair"], 1):
        targets.add_detections([ON_TARGET, OTHER, THIRD], EPOCH + frame * TENTH, [name, "chair", "cup"])
    targets.add_detections([], EPOCH + 5 * TENTH, [])
    assert [boxes for boxes, _ in offered] == [[ON_TARGET, THIRD], [ON_TARGET, THIRD], [THIRD], []]


def test_a_class_that_is_given_is_kept(offered):
    targets = followed()
    targets.detection_class = "chair"
    targets.add_detections([ON_TARGET, OTHER], EPOCH, ["cup", "chair"])
    assert offered == [([OTHER], 0.0)]


@pytest.mark.parametrize("stamp", [0, EPOCH - 20 * TENTH, EPOCH + 20 * TENTH, 2**63])
def test_a_stamp_far_from_the_frames_is_passed_over(stamp, offered):
    targets = followed()
    assert not targets.add_detections([ON_TARGET], stamp)
    for frame in range(4, 25):
        targets.update(render(START), EPOCH + frame * TENTH)
    assert not offered


def test_stamps_that_name_no_one_frame_or_one_before_a_break_are_passed_over(offered):
    followed(stamp_of=lambda frame: 0).add_detections([ON_TARGET], 0)
    targets = followed()
    targets.update(render(START, size=(400, 300)), EPOCH + 6 * TENTH)
    targets.add_detections([ON_TARGET], EPOCH + 2 * TENTH)
    assert not offered


def test_nonsense_is_dropped_and_of_thousands_the_best_are_kept(offered):
    targets = followed()
    nonsense = [[math.nan, 0, 9, 9, 1], [9, 9, -9, 9, 1], [9, 9, 9, 9, math.inf], [1e300] * 5, [900, 9, 9, 9, 1]]
    clutter = np.random.default_rng(0).uniform((0, 0, 5, 5, 0), (250, 180, 60, 60, 0.5), (5000, 5)).tolist()
    targets.add_detections([*nonsense, *clutter, ON_TARGET], EPOCH + 3 * TENTH)
    ((boxes, _),) = offered
    assert (len(boxes), boxes[0]) == (MAX_BOXES, ON_TARGET)
    result = targets.update(render(START), EPOCH + 4 * TENTH).targets[0].result
    assert result.found
    assert overlap(result.box, START) > 0.9
    with pytest.raises(ValueError, match="x, y, width, height and score"):
        targets.add_detections([START], EPOCH)
