"""The fast path, which carries a sighting by its pixels."""

import pytest

from support.photo_stage import START, render
from visual_tracker.trackers.fusion.key_frame import KeyFrame
from visual_tracker.trackers.monitor.model import TargetModel
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene


def carried(image, elapsed=0.033):
    scene = Scene(render(START))
    key_frame = KeyFrame(scene, TargetModel(scene, START, 32, 0.6).sight(Pose(START)))
    scene.advance(image, elapsed)
    return key_frame.carried(Pose(START))


def test_it_finds_the_target_and_offers_nothing_to_learn():
    sighting = carried(render(START.moved(5, -3)))
    assert sighting.pose.box == pytest.approx(START.moved(5, -3), abs=0.7)
    assert not sighting.located
    assert not sighting.examined


@pytest.mark.parametrize(
    ("image", "elapsed"),
    [
        (render(), 0.033),
        (render(None, START), 0.033),
        (render(START.moved(30, 0)), 0.033),
        (render(START) // 3, 0.033),
        (render(START), 0.1),
    ],
    ids=["gone", "replaced", "far", "relit", "late"],
)
def test_it_gives_up_when_the_evidence_may_have_changed(image, elapsed):
    assert carried(image, elapsed) is None
