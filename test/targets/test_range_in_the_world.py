"""The chain from frame to command, in the test world. benchmarks/range_safety.py runs many more trials."""

import math

import cv2
import numpy as np
import pytest
from skimage import data

from support.range_trials import TOO_LONG, TOO_NEAR, score, trial
from support.world import Mount, Person, Robot, Sensor, World, cabinet, follow, room
from visual_tracker.ros.steering import FollowSettings
from visual_tracker.targets.geometry.size import ApparentSize
from visual_tracker.vision.boxes import Box


def assert_safe(steps):
    result = score(steps)
    assert result.ratios.max() < TOO_LONG
    assert result.nearest_driving > TOO_NEAR
    return result


def assert_useful(*runs):
    """NaN or a tiny range would be safe too. Within its distance the robot stands anyway, so that is left out."""
    steps = [step for run in runs for step in run]
    assert score(steps).ranged >= 0.95 * score(steps).upright
    assert np.median(score([step for step in steps if step.truth.range > FollowSettings().distance]).ratios) > 0.8


def test_no_range_is_too_long_and_the_robot_keeps_its_distance():
    runs = [trial(seed).run() for seed in (0, 6, 11, 16, 22, 33)]
    for steps in runs:
        assert_safe(steps)
    assert_useful(*runs)


@pytest.mark.parametrize(("seed", "fault"), [(9, "frozen size"), (30, "shrinks"), (28, "swells"), (7, "slides")])
def test_nor_does_a_wrong_box_make_it_so(seed, fault):
    result = assert_safe(trial(seed).run(fault))
    assert result.ranged >= 0.95 * result.claimed


@pytest.mark.parametrize("start", [3.2, 2.2], ids=["chosen whole", "chosen cut"])
@pytest.mark.parametrize(("height", "field_of_view"), [(1.0, 55.4), (0.3, 70)], ids=["43° at 1 m", "0.3 m high"])
def test_it_follows_smoothly_when_the_image_cuts_the_person(height, field_of_view, start):
    walker = Person([(0, start, 0), (10, start + 3, 0.5)])
    steps = follow(World([walker], robot=Robot(Mount(height)), sensor=Sensor(field_of_view=field_of_view)), 10, 10)
    assert_safe(steps)
    speeds = np.array([step.command.speed for step in steps if step.time > 4])
    assert speeds.min() > 0.1
    assert np.abs(np.diff(speeds)).max() < 0.15


@pytest.mark.parametrize("height", [0.3, 1.2])
def test_a_person_who_is_a_hole_is_not_given_the_range_of_the_floor_or_the_furniture(height):
    person = Person([(0, 3, 0)], hole=(0, math.inf))
    steps = follow(World([person], [*room(), *cabinet(5, 0.5)], Robot(Mount(height))), 0.5, 10, depth=True)
    assert np.isnan([step.target.place.range for step in steps]).all()
    assert "no reading" in steps[-1].problem


@pytest.mark.parametrize("route", [[(0, 3, 0)], [(0, 3, 0), (1, 1.8, 0)]], ids=["stands", "approaches"])
def test_frozen_depth_is_stale_until_it_thaws(route):
    first = {}

    def freeze(view, time):
        if time < 1.5:
            view.depth = first.setdefault("depth", view.depth)

    steps = follow(World([Person(route, facing=180)]), 2, 15, depth=True, spoil=freeze)
    assert score(steps).ratios.max() < TOO_LONG
    assert all("stale" in step.problem and not step.command.speed for step in steps if 0.8 < step.time < 1.4)
    assert steps[-1].target.place.range == pytest.approx(steps[-1].truth.range, abs=0.25)


def test_a_simulators_unchanging_depth_of_a_still_scene_is_not_frozen():
    steps = follow(
        World([Person([(0, 1.4, 0)])], sensor=Sensor(depth_noise=0)),
        2,
        10,
        depth=True,
        settings=FollowSettings(turn_gain=0),
    )
    assert np.isfinite([step.target.place.range for step in steps]).all()


def test_crouching_again_and_again_under_a_high_camera_keeps_the_range_safe():
    crouch = [(1, 0), (2, 1), (3, 1), (4, 0), (5, 0), (6, 1), (7, 1), (8, 0)]
    steps = follow(World([Person([(0, 3.3, 0)], facing=180, crouch=crouch)], robot=Robot(Mount(1.3))), 9, 10)
    assert_safe(steps)
    assert_useful(steps)


@pytest.mark.parametrize("photograph", [data.astronaut, data.coffee, data.camera])
def test_a_target_that_sinks_to_half_its_height_keeps_its_size(photograph):
    picture, size = cv2.cvtColor(np.atleast_3d(photograph())[..., 0], cv2.COLOR_GRAY2BGR), None
    for height in range(200, 100, -4):
        image = np.full((480, 640, 3), 170, np.uint8)
        image[300 - height : 300, 290:350] = cv2.resize(picture, (60, height), interpolation=cv2.INTER_AREA)
        box = Box(290, 300 - height, 60, height)
        size = size or ApparentSize(image, box)
        size.update(image, box)
        assert 200 / size.pixels < TOO_LONG
