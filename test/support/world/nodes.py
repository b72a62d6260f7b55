"""The closed loop through tracker_node and follow_node, over DDS. This module alone needs ROS."""

import collections
import importlib

import numpy as np
from geometry_msgs.msg import Twist
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from support.world.chain import EPOCH_NS
from support.world.messages import tf_message
from support.world.robot import CAMERA_FRAME
from visual_tracker.ros.common.image_messages import raw_message
from visual_tracker.stamps import SECOND


class _RosMessages:
    def __getitem__(self, name):
        module, _, kind = name.replace("/", ".").rpartition(".")
        return getattr(importlib.import_module(module), kind)


ROS_MESSAGES = _RosMessages()
OWN_TRANSFORMS = {"/tf": "tf", "/tf_static": "tf_static"}
"""A remapping that keeps them in the graph's namespace."""


class Broadcaster:
    """A robot's transforms, for as many `listeners` as were started with OWN_TRANSFORMS."""

    def __init__(self, graph, listeners=1):
        self._graph, self._heard = graph, set()
        self._fixed = graph.publisher(
            TFMessage, "tf_static", QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        )
        self._moving = graph.publisher(TFMessage, "tf", 100)
        for publisher in (self._fixed, self._moving):
            graph.wait_until(lambda each=publisher: each.get_subscription_count() >= listeners, "the listeners")

    def send(self, links, stamp_ns=None):
        """Static without a stamp. The first of each kind is awaited; an acknowledgement can take seconds."""
        publisher = self._fixed if stamp_ns is None else self._moving
        publisher.publish(tf_message(links, stamp_ns or 0, ROS_MESSAGES))
        if publisher.topic_name not in self._heard:
            self._graph.await_delivery(publisher)
            self._heard.add(publisher.topic_name)


def follow_through_nodes(
    graph,
    world,
    seconds,
    rate=15.0,
    *,
    depth=False,
    transforms=False,
    tracker=None,
    follower=None,
    delay=1,
    watch=lambda: None,
):
    """The target's Truth in each frame, and rows of time, speed and turn rate. `tracker` and `follower` are parameters.

    Frames are published `delay` frames after their exposure. Simulated time waits for each command, so that the result
    does not depend on how busy the machine is. `watch` is called after each.
    """
    height, first_box = 0.0 if depth else world.people[0].height, list(map(float, world.view().truths[0].box))
    defaults = {"initial_box": first_box, "target_height": height, "frame_timeout": 60, "use_sim_time": True}
    graph.start("tracker_node", defaults | (tracker or {}), OWN_TRANSFORMS)
    remap = {"targets": "tracker/targets"} | OWN_TRANSFORMS
    graph.start("follow_node", {"timeout": 10, "use_sim_time": True} | (follower or {}), remap)
    commands, clock = graph.record(Twist, "cmd_vel"), graph.publisher(Clock, "/clock")
    camera = [graph.publisher(*topic) for topic in ((CameraInfo, "camera_info"), (Image, "depth"), (Image, "image"))]
    infos, depths, images = camera
    graph.wait_until(lambda: all(publisher.get_subscription_count() for publisher in camera), "the tracker")
    graph.wait_until(lambda: graph.node.count_publishers("cmd_vel"), "follow_node")
    if broadcaster := transforms and Broadcaster(graph, listeners=2):
        broadcaster.send(world.robot.fixed_links())

    truths, rows, in_transit = [], [], collections.deque()
    for _ in range(round(seconds * rate)):
        view, stamp_ns = world.view(), EPOCH_NS + round(world.time * SECOND)
        stamp = Time(nanoseconds=stamp_ns).to_msg()
        if broadcaster:
            broadcaster.send(world.robot.moving_links(), stamp_ns)
        in_transit.append(camera_messages(world.sensor, view, Header(stamp=stamp, frame_id=CAMERA_FRAME), depth))
        clock.publish(Clock(clock=stamp))
        commands.clear()
        if len(in_transit) > delay:
            info, depth_image, image = in_transit.popleft()
            infos.publish(info)
            if depth:
                depths.publish(depth_image)
                depths.wait_for_all_acked()  # Or simulated time could run on while it is being sent again.
            images.publish(image)
            graph.wait_until(lambda: commands, "a command")
            watch()
        command = commands[-1] if commands else Twist()
        truths.append(view.truths[0])
        rows.append((world.time, command.linear.x, command.angular.z))
        world.robot.command(command.linear.x, command.angular.z)
        world.advance(1 / rate)
    return truths, np.array(rows)


def camera_messages(sensor, view, header, with_depth):
    lens = {name: getattr(sensor.info(), name) for name in ("width", "height", "distortion_model", "k", "d", "p")}
    depth = None
    if with_depth:
        millimetres = np.nan_to_num(view.depth[::2, ::2] * 1000).astype(np.uint16)
        depth = raw_message(millimetres.view(np.uint8), header)
        depth.encoding, depth.width = "16UC1", millimetres.shape[1]
    return CameraInfo(header=header, **lens), depth, raw_message(view.image, header)
