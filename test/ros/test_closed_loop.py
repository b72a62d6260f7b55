"""Camera, tracker_node and follow_node in a loop over DDS."""

import collections
import math

import numpy as np
import pytest
from geometry_msgs.msg import Twist
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from support import simulated_robot as world
from visual_tracker.media import demo
from visual_tracker.ros.camera_node.calibration import pinhole
from visual_tracker.ros.common.image_messages import raw_message

DISTANCE = 1.5
DELAY_FRAMES = 3
"""100 ms from exposure to publication. The command takes effect a further frame later."""
DURATION = 14.0
EPOCH = 1000.0
FOLLOW = {"targets": "tracker/targets"}


def stamp(seconds):
    return Time(seconds=EPOCH + seconds).to_msg()


def drive(graph, robot):
    """Rows of time, bearing, distance, speed and turn rate.

    Simulated time waits for each command, so that the result does not depend on how busy the machine is.
    """
    tracker = {"initial_box": list(robot.box()), "target_height": world.TARGET_SIZE, "frame_timeout": 60}
    graph.start("tracker_node", tracker | {"use_sim_time": True})
    graph.start("follow_node", {"distance": DISTANCE, "turn_gain": 3, "timeout": 10, "use_sim_time": True}, FOLLOW)
    commands, clock = graph.record(Twist, "cmd_vel"), graph.publisher(Clock, "/clock")
    images, infos = graph.publisher(Image, "image"), graph.publisher(CameraInfo, "camera_info")
    graph.wait_until(lambda: images.get_subscription_count() and infos.get_subscription_count(), "the tracker")
    graph.wait_until(lambda: graph.node.count_publishers("cmd_vel"), "follow_node")

    rows, in_transit = [], collections.deque()
    while robot.time < DURATION:
        in_transit.append(raw_message(robot.photograph(), Header(stamp=stamp(robot.time), frame_id="camera")))
        clock.publish(Clock(clock=stamp(robot.time)))
        commands.clear()
        if len(in_transit) > DELAY_FRAMES:
            infos.publish(pinhole(world.WIDTH, world.HEIGHT, world.FIELD_OF_VIEW))
            images.publish(in_transit.popleft())
            graph.wait_until(lambda: commands, "a command")
        robot.advance(world.PERIOD)
        if commands:
            robot.speed, robot.turn_rate = commands[-1].linear.x, commands[-1].angular.z
        rows.append((robot.time, *robot.sight(), robot.speed, robot.turn_rate))
    return np.array(rows)


def test_the_robot_follows_stops_while_the_target_is_hidden_and_resumes(graph):
    time, bearing, distance, speed, turn_rate = drive(graph, world.SimulatedRobot()).T
    moving = (speed != 0) | (turn_rate != 0)
    hidden = (time >= world.HIDDEN_FROM) & (time <= world.HIDDEN_UNTIL)
    stopped_after = time[moving & (time <= world.HIDDEN_UNTIL)].max() + world.PERIOD - world.HIDDEN_FROM
    following = ((time > 2) & (time < world.HIDDEN_FROM)) | (time > world.HIDDEN_UNTIL + 2.5)
    print(
        f"bearing up to {np.degrees(abs(bearing[following]).max()):.1f}°, {distance[following].min():.2f} to "
        f"{distance[following].max():.2f} m, stopped after {stopped_after:.2f} s, ended at {distance[-1]:.2f} m"
    )

    assert abs(bearing[following]).max() < math.radians(10)
    # A proportional controller trails a target that walks at 0.2 m/s by 0.2 m.
    assert abs(distance[following] - DISTANCE).max() < 0.4
    assert not moving[hidden & (time >= world.HIDDEN_FROM + 0.3)].any()
    assert moving[(time > world.HIDDEN_UNTIL) & (time < world.HIDDEN_UNTIL + 1)].any()
    assert abs(bearing[-1]) < math.radians(2)
    assert distance[-1] == pytest.approx(DISTANCE, rel=0.1)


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
