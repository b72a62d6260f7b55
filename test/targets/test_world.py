"""The test world is right, by plain trigonometry."""

import math

import numpy as np
import pytest

from support.world import Mount, Person, Robot, Sensor, World, door, follow, room


def test_a_person_has_their_height_and_their_depth():
    world = World([Person([(0, 4, 0)], height=1.8)], sensor=Sensor(depth_noise=0))
    view, focal = world.view(), world.sensor.matrix[0, 0]
    rows = np.flatnonzero(view.labels.any(axis=1))
    assert len(rows) == pytest.approx(focal * 1.8 / 4, rel=0.02)
    assert view.truths[0].box.height == pytest.approx(len(rows), abs=1.5)
    assert np.median(view.depth[view.labels == 1]) == pytest.approx(3.92, abs=0.05)


@pytest.mark.parametrize("roll", [0, 180])
def test_a_tilted_camera_sees_the_floor_where_its_axis_meets_it(roll):
    world = World([], robot=Robot(Mount(height=1.2, tilt=30, roll=roll)), sensor=Sensor(depth_noise=0))
    assert world.view().depth[179:181, 239:241].mean() == pytest.approx(1.2 / math.sin(math.radians(30)), rel=0.001)


def test_a_door_hides_a_person():
    assert World([Person([(0, 4, 0)])], [*room(), *door(3, -0.5, 0.5)]).view().truths[0].pixels == 0


def test_a_pan_head_turns_to_the_target_while_the_base_stands():
    world = World([Person([(0, 1.3, 0.4)])])
    follow(world, 2.5, 10, depth=True, pans=True)
    assert (world.robot.pan, world.robot.heading) == pytest.approx((math.atan2(0.4, 1.3), 0), abs=0.03)
