"""The monitor around trackers that only locate."""

import pytest

from support.photo_stage import START, render, swaying
from visual_tracker.trackers import State, create_tracker
from visual_tracker.vision.boxes import overlap

ELSEWHERE = START.moved(190, 70)
LEAVING = [swaying(index) for index in range(1, 15)] + [None] * 8 + [ELSEWHERE] * 15


def results(name, **settings):
    tracker = create_tracker(name, **settings)
    tracker.init(render(START), START)
    return [tracker.update(render(box)) for box in LEAVING]


@pytest.mark.parametrize("name", ["kcf", "rcfmsv", "pmlt"])
def test_by_default_the_monitor_leaves_the_boxes_alone(name):
    assert [result.box for result in results(name)] == [result.box for result in results(name, watch=False)]


@pytest.mark.parametrize("name", ["kcf", "rcfmsv", "pmlt", "scm", "superpixel"])
def test_with_search_any_tracker_starts_again_on_a_target_that_returns_elsewhere(name):
    last = results(name, search=True)[-1]
    assert last.state is not State.LOST
    assert overlap(last.box, ELSEWHERE) > 0.6


def test_without_search_it_stays_lost():
    assert results("kcf")[-1].state is State.LOST


def test_search_without_watch_is_refused():
    with pytest.raises(ValueError, match="search needs watch"):
        create_tracker("kcf", search=True, watch=False)
