import math

import numpy as np
import pytest
from test_steering import DEFAULTS, boxes

from support.world import Mount, Robot
from support.world.messages import header, tf_message
from support.world.nodes import ROS_MESSAGES
from support.world.robot import CAMERA_FRAME, Drift
from visual_tracker.ros.follow_node.surroundings import Surroundings
from visual_tracker.ros.steering import FollowSettings, Motion, steer
from visual_tracker.stamps import SECOND

FAST = FollowSettings(max_speed=3)


def test_it_steers_the_base_and_stops_when_the_heads_angle_does():
    robot, follower, result = Robot(Mount(roll=180), drift=Drift(0, 0, 0, 0)), Surroundings(), boxes(pitch=0.0)
    robot.pan, result.header = 0.4, header(9 * SECOND, CAMERA_FRAME, ROS_MESSAGES)
    assert follower.steer(result, 0, DEFAULTS) == steer(result, 0, DEFAULTS)

    follower.transforms.add(tf_message(robot.fixed_links()), static=True)
    follower.transforms.add(tf_message(robot.moving_links(), 9 * SECOND))
    assert follower.steer(result, 0, DEFAULTS)[1:] == pytest.approx((0.3 * math.cos(0.3), 0.6, 0))
    gimbal = FollowSettings(max_speed=0)
    assert follower.steer(result, 0, gimbal).turn_rate == pytest.approx(-0.2)

    result.header.stamp.sec += 1
    command = follower.steer(result, 0, DEFAULTS)
    assert command[1:] == (0, 0, 0)
    assert "from base_link to head ends before" in command.reason


@pytest.mark.parametrize(
    ("measured", "placed", "walking", "speed"),
    [(1.5, 1.5, 1, 1), (2, 2, -1, 0), (1.1, 1.1, 1, 0), (1.5, 2.5, 1, 0), (2, 2, math.nan, 0.5)],
    ids=["keeping up", "approached", "too near", "something in front", "unknown"],
)
def test_the_targets_speed_is_fed_forward(measured, placed, walking, speed):
    motion = Motion(np.array([placed, 0, 0.85]), np.array([walking, 0, 0]))
    command = steer(boxes(yaw=0.0, pitch=0.0, range=float(measured)), 0, FAST, Robot().camera_on_base(), motion)
    assert command.speed == pytest.approx(speed)
