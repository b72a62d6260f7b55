"""Fails when a change makes a tracker worse. Raise a floor when the tracker improves; `pytest -rP` shows the scores."""

import numpy as np
import pytest

from visual_tracker.evaluation.following import Step, follow
from visual_tracker.evaluation.metrics import accuracy
from visual_tracker.evaluation.tracker_options import choose_trackers
from visual_tracker.evaluation.truth.datasets import find_recordings
from visual_tracker.evaluation.truth.footage import open_footage
from visual_tracker.media import demo
from visual_tracker.trackers import TRACKER_NAMES
from visual_tracker.trackers.registry import BASELINES

# Success, about 0.05 under the lower of its values with the newest and the oldest libraries.
FLOORS = {
    "fusion": {"in view": 0.89, "disturbed": 0.81, "real": 0.76},
    "kcf": {"in view": 0.76, "disturbed": 0.18, "real": 0.68},
    "pmlt": {"in view": 0.86, "disturbed": 0.63, "real": 0.68},
    "rcfmsv": {"in view": 0.88, "disturbed": 0.29, "real": 0.73},
    "scm": {"in view": 0.89, "disturbed": 0.79, "real": 0.70},
    "superpixel": {"in view": 0.80, "disturbed": 0.71, "real": 0.68},
}
DEMO_FRAMES = {"in view": [range(0, 90, 2), range(170, 290, 2)], "disturbed": [range(60, 330, 2)]}
REAL_SEQUENCES = ("BlurBody", "Crossing", "David")
REAL_FRAMES = 100
OUR_TRACKERS = [name for name in TRACKER_NAMES if name not in BASELINES]


def check(name, footage, clips):
    success = np.mean([accuracy(follow(choose_trackers([name]), clip)[name])["auc"] for clip in clips])
    print(f"{name}, {footage}: {success:.3f}")
    assert success >= FLOORS[name][footage]


@pytest.mark.parametrize("footage", DEMO_FRAMES)
@pytest.mark.parametrize("name", OUR_TRACKERS)
def test_success_on_the_demo_scene(name, footage):
    scene = demo.DemoScene()

    def steps(frames):
        return (Step(n, round(n * 1e9 / demo.RATE), scene.render(n), demo.true_box(n)) for n in frames)

    check(name, footage, map(steps, DEMO_FRAMES[footage]))


@pytest.mark.parametrize("name", OUR_TRACKERS)
def test_success_on_real_footage(name, sequences):
    def steps(recording):
        with open_footage(recording) as footage:
            yield from footage.steps(REAL_FRAMES)

    check(name, "real", map(steps, find_recordings([sequences / "otb" / each for each in REAL_SEQUENCES])))
