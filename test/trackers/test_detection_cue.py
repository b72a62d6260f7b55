"""A detector's boxes, which come late and seldom, as evidence."""

import numpy as np
import pytest

from support.photo_stage import START, render, swaying
from visual_tracker.trackers import create_tracker
from visual_tracker.vision.boxes import Box, overlap

RATE, EVERY, LATE = 30, 6, 3


def follow(detect, first=START, truth=swaying, frames=70, size=(320, 240)):
    tracker, results = create_tracker(), []
    tracker.init(render(START, size=size), first, 0.0)
    for index in range(1, frames):
        if detect and index % EVERY == LATE:
            tracker.add_detections(detect(index - LATE), (index - LATE) / RATE)
        results.append(tracker.update(render(truth(index), size=size), index / RATE))
    return results


def test_late_detections_correct_a_box_that_was_drawn_badly():
    first = START.grown(1.3).moved(6, 0)
    alone, helped = (follow(detect, first)[-1].box for detect in (None, lambda index: [(*swaying(index), 0.9)]))
    assert overlap(alone, swaying(69)) < 0.7 < 0.8 < overlap(helped, swaying(69))


def test_a_lost_target_is_found_at_once_where_it_is_detected():
    back = Box(1100, 600, 30, 35)

    def truth(index):
        return START if index < 30 else None if index < 42 else back

    def detect(index):
        return [(*truth(index), 0.9)] if truth(index) else []

    alone, helped = (follow(each, truth=truth, frames=50, size=(1280, 720))[-1] for each in (None, detect))
    assert (alone.found, helped.found) == (False, True)
    assert overlap(helped.box, back) > 0.6


@pytest.mark.parametrize(
    "detect",
    [
        lambda _: [],
        lambda _: [(250, 20, 40, 60, 0.9)],
        lambda _: [(np.nan,) * 5, (0, 0, -5, 5, 1), (1e300, 0, 1e300, 9, 1), (np.inf,) * 5],
        lambda index: np.random.default_rng(index).uniform(0, 300, (5, 5)),
    ],
    ids=["nothing", "other things", "impossible boxes", "random boxes"],
)
def test_a_detector_that_does_not_find_the_target_changes_nothing(detect):
    assert repr(follow(detect)) == repr(follow(None))


def test_rows_of_another_length_are_refused():
    with pytest.raises(ValueError, match=r"shape \(1, 4\)"):
        follow(lambda _: [START])
