"""Floors under benchmarks/saved_targets.py, on a few of its clips."""

import cv2
import pytest

from support import restarts
from visual_tracker.evaluation.truth.datasets import find_recordings
from visual_tracker.trackers import create_tracker
from visual_tracker.trackers.memory.memory import enrolled_target

CLIPS = ("Crossing", "David", "Human7", "Jogging-1", "Suv", "Woman")
SEARCHED, ELSEWHERE = 45, 12


@pytest.fixture(scope="module")
def trials(sequences):
    """For each clip: its targets by kind, and the frames after the restart."""
    clips = map(restarts.clip_restart, find_recordings([sequences / "otb" / name for name in CLIPS]))
    return [
        ({"saved": clip.follower().remembered(), "enrolled": enrolled_target(clip.crop())}, clip.after[:SEARCHED])
        for clip in clips
    ]


def outcome(target, steps, scale=1.0, gain=1.0):
    tracker = create_tracker()
    tracker.recall(target)
    for step in steps:
        result = tracker.update(cv2.convertScaleAbs(cv2.resize(step.image, None, fx=scale, fy=scale), alpha=gain))
        if result.found:
            return restarts.outcome_of(result.box.rescaled(1 / scale, 1 / scale), step)
    return "missed"


@pytest.mark.parametrize("kind", ["saved", "enrolled"])
@pytest.mark.parametrize(("scale", "gain", "floor"), [(1, 1, 5), (1.7, 0.75, 4)])
def test_most_real_targets_are_found_and_none_is_mistaken(trials, kind, scale, gain, floor):
    outcomes = [outcome(targets[kind], steps, scale, gain) for targets, steps in trials]
    assert outcomes.count("found") >= floor, outcomes
    assert "astray" not in outcomes


@pytest.mark.parametrize("kind", ["saved", "enrolled"])
def test_nothing_is_claimed_in_another_clip_or_with_the_target_painted_out(trials, kind):
    for number, (targets, steps) in enumerate(trials):
        assert outcome(targets[kind], trials[number - 2][1][:ELSEWHERE]) == "missed", CLIPS[number]
        assert outcome(targets[kind], map(restarts.covered, steps[:ELSEWHERE])) == "missed", CLIPS[number]
