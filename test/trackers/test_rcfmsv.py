import numpy as np
import pytest

from support.photo_stage import START, render, swaying
from visual_tracker.trackers import State, create_tracker
from visual_tracker.vision.boxes import overlap


def after_a_cover(frames, **settings):
    """The results while another photograph covers the still target, and the result once it has gone."""
    tracker = create_tracker("rcfmsv", **settings)
    tracker.init(render(START), START)
    for _ in range(15):
        tracker.update(render(START))
    return [tracker.update(render(START, START)) for _ in range(frames)], tracker.update(render(START))


def test_a_cover_upsets_the_small_view_most():
    covered, _ = after_a_cover(1)
    small, medium, large = covered[0].interference.view_scores
    assert small < medium < large
    assert small < 0.5


def test_dmmsv_keeps_the_cover_out_of_the_model():
    (_, guarded), (_, unguarded) = (after_a_cover(7, dmmsv=on, learning_rate=0.3) for on in (True, False))
    assert guarded.interference.view_scores[0] > 0.8 > unguarded.interference.view_scores[0]


def test_it_still_reports_interference_without_dmmsv():
    covered, _ = after_a_cover(1, dmmsv=False)
    assert covered[0].state is not State.TRACKING


def test_it_waits_where_the_target_vanished():
    tracker = create_tracker("rcfmsv")
    tracker.init(render(START), START)
    for image in [render(START)] * 10 + [render()] * 40:
        result = tracker.update(image)
    assert overlap(result.box, START) > 0.9
    assert tracker.update(render(START)).state is not State.LOST


def test_lmmsv_follows_a_step_that_is_too_long_for_the_medium_view():
    def overlap_after_step(lmmsv):
        tracker, moved = create_tracker("rcfmsv", lmmsv=lmmsv), START.moved(74, 0)
        tracker.init(np.roll(render(START), 40, 1), START.moved(40, 0))
        tracker.update(np.roll(render(START), 40, 1))
        return overlap(tracker.update(np.roll(render(START), 114, 1)).box, moved.moved(40, 0))

    assert overlap_after_step(True) > 0.7 > overlap_after_step(False)


@pytest.mark.parametrize("growth", [0.6, 1.6])
def test_the_box_follows_the_targets_size(growth):
    tracker = create_tracker("rcfmsv")
    tracker.init(render(START), START)
    for index in range(1, 81):
        box = swaying(index).grown(growth ** (index / 80))
        result = tracker.update(render(box))
    assert overlap(result.box, box) > 0.8
