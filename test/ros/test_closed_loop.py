"""The test world, tracker_node and follow_node in a loop over DDS."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import Twist

from support.world import Mount, Person, Robot, World, door, room
from support.world.nodes import follow_through_nodes
from visual_tracker.media import demo

DISTANCE = 2.0
HIDDEN_FROM, HIDDEN_UNTIL = 4.0, 5.5
FOLLOW = {"targets": "tracker/targets"}


def test_the_robot_follows_stops_while_the_target_is_hidden_and_resumes(graph):
    def slide(time):
        return 0, np.interp(time, [HIDDEN_FROM - 0.4, HIDDEN_FROM, HIDDEN_UNTIL, HIDDEN_UNTIL + 0.4], [4, 0, 0, -4]), 0

    walker = Person([(0, 3, 0.4), (3.5, 4, -0.1), (6.5, 4, -0.1), (8, 4.4, 0.1)])
    world = World([walker], [*room(), *door(3.2, -0.6, 0.6, shift=slide)])
    truths, commands = follow_through_nodes(graph, world, 12, follower={"distance": DISTANCE})
    time, speed, turn_rate = commands.T
    moving = (speed != 0) | (turn_rate != 0)

    assert max(abs(truth.bearing) for truth in truths) < math.radians(10)
    assert not moving[(time >= HIDDEN_FROM + 0.3) & (time <= HIDDEN_UNTIL)].any()
    assert moving[(time > HIDDEN_UNTIL) & (time < HIDDEN_UNTIL + 1.5)].any()
    assert abs(truths[-1].bearing) < math.radians(2)
    assert truths[-1].range == pytest.approx(DISTANCE, rel=0.1)


def test_with_depth_a_low_camera_closes_on_a_person_whom_the_image_cuts(graph):
    world = World([Person([(0, 2.5, 0.3)])], robot=Robot(Mount(height=0.3)))
    truths, _ = follow_through_nodes(graph, world, 5, depth=True)
    assert 1.5 < truths[-1].distance < 1.9  # Depth is to the nearest tenth of the box, not to their axis.


def test_with_transforms_an_upside_down_camera_keeps_up_with_a_walker(graph):
    world = World([Person([(0.5, 2.4, 0), (5.5, 7.2, 1.4)])], robot=Robot(Mount(roll=180, left=0.2, yaw=-10)))
    follower = {"distance": DISTANCE, "max_speed": 1.5}
    truths, _ = follow_through_nodes(graph, world, 5, depth=True, transforms=True, follower=follower)
    assert [truth.range for truth in truths[-15:]] == pytest.approx([DISTANCE] * 15, abs=0.3)


def test_killing_the_camera_stops_the_robot(graph):
    commands = graph.record(Twist, "cmd_vel")
    follow = graph.start("follow_node", remap=FOLLOW)
    graph.wait_until(lambda: commands, "follow_node")
    graph.start("tracker_node", {"initial_box": list(demo.FIRST_BOX), "target_height": 0.5})
    camera = graph.start("camera_node", {"rate": 10})
    graph.wait_until(lambda: commands[-1].linear.x > 0, "the robot to drive")
    camera.kill()
    commands.clear()
    graph.wait_until(lambda: commands[-8:] == [Twist()] * 8, "the robot to stop, and stay")
    assert follow.log.rpartition("following")[2].count("the target is lost") <= 1
