import math

import numpy as np
import pytest

from support.photo_stage import START, render
from visual_tracker.media.compositing import relight, shift
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene


@pytest.mark.parametrize("gain", [0.3, 0.6, 1.5])
def test_a_step_in_the_light_is_noticed_and_undone(gain):
    image = relight(render(START), 0.6)
    scene = Scene(image)
    before = scene.cut(Pose(START), (8, 8))
    scene.advance(relight(image, gain), 0.033)
    assert scene.since_light_step == 0
    assert np.abs(scene.cut(Pose(START), (8, 8)).astype(int) - before).mean() < 6


def test_covering_a_third_of_the_picture_is_not_a_step_in_the_light():
    image = render(START)
    scene, covered = Scene(image), image.copy()
    covered[:, :110] = 10
    scene.advance(covered, 0.033)
    assert scene.since_light_step == math.inf


def test_the_cameras_motion_is_measured_in_pixels():
    image = render(START, size=(640, 480))
    scene = Scene(image)
    scene.advance(shift(image, 90, -40), 0.033)
    assert scene.camera_shift() == pytest.approx((90, -40), abs=5)
    assert scene.since_light_step == math.inf


def test_blank_frames_give_no_motion():
    scene = Scene(np.zeros((48, 64), np.uint8))
    scene.advance(np.zeros((48, 64), np.uint8), 0.033)
    assert scene.camera_shift() is None
