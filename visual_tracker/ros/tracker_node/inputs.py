"""The tracker node's image, camera_info and depth subscriptions, and the reasons why frames may not come."""

from __future__ import annotations

import functools
import shlex
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo

from visual_tracker.media.decoding import decode_depth, stamp_ns
from visual_tracker.ros.common.large_frames import PROFILE, profile_variable
from visual_tracker.ros.common.subscriptions import MatchedSubscription
from visual_tracker.ros.common.topics import is_remapped, sibling_topic, transport_topic
from visual_tracker.ros.tracker_node.settings import NodeSettings
from visual_tracker.targets import Geometry

QUEUE = 4
"""Frames. Only the newest is tracked, but a queue of one could lose the first, in which `initial_box` was drawn."""

IMAGE_TYPES = {"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"}


class TrackerInputs:
    def __init__(
        self,
        node: Node,
        settings: NodeSettings,
        geometry: Geometry,
        on_frames: Callable[[list[Any]], None],
        on_depth: Callable[[], None],
    ) -> None:
        """`on_frames` gets all the frames that were waiting, oldest first."""
        self._node, self.geometry, self._on_depth = node, geometry, on_depth
        self.base_topic, image_topic, image_type = transport_topic(
            node, "image", settings.image_transport, "compressed"
        )
        depth_base, depth_topic, depth_type = transport_topic(
            node, "depth", settings.depth_transport, "compressedDepth"
        )
        info_topic = sibling_topic(node, "camera_info", self.base_topic)
        rectified = settings.is_rectified(self.base_topic)

        # In this order, so that a frame finds what was published with it.
        self.info = MatchedSubscription(
            node, CameraInfo, info_topic, lambda info: geometry.set_camera(info, rectified), latched=True
        )
        self._depth_infos = [
            MatchedSubscription(node, CameraInfo, topic, geometry.set_depth_camera, latched=True)
            for topic in {f"{depth_base.rpartition('/')[0]}/camera_info"} - {self.info.topic}
        ]
        self.depth = MatchedSubscription(node, depth_type, depth_topic, self._add_depth, depth=QUEUE)
        self.image = MatchedSubscription(
            node,
            image_type,
            image_topic,
            lambda message: on_frames([message, *self.image.take_waiting()]),
            depth=QUEUE,
            reliability=settings.reliability,
        )
        node.get_logger().info(f"Listening to {self.image.topic}, {self.info.topic} and {self.depth.topic}")

    def match(self) -> None:
        was_best_effort = self.image.is_best_effort
        for subscription in (self.info, *self._depth_infos, self.depth, self.image):
            subscription.match()
        if self.image.is_best_effort and not was_best_effort:
            self._node.get_logger().info(f"Subscribed to {self.image.topic} as best effort, to match its publisher")

    def destroy(self) -> None:
        for subscription in (self.info, *self._depth_infos, self.depth, self.image):
            subscription.destroy()

    def why_no_frames(self) -> str:
        image = self.image
        if not image.publishers:
            topics = [
                name
                for name, types in self._node.get_topic_names_and_types()
                if IMAGE_TYPES & set(types)
                and not name.startswith(self._node.resolve_topic_name("~/overlay"))
                and self._node.count_publishers(name)
            ]
            if not topics:
                return "Nothing publishes any image. Is the camera's driver running, with the same ROS_DOMAIN_ID?"
            return f"Nothing publishes it. Remap 'image', or set image_transport. Image topics: {', '.join(topics)}"
        if others := {info.topic_type for info in image.publishers} - {image.type_name}:
            return f"It carries {', '.join(others)}, not {image.type_name}. Check the remapping and image_transport."
        if image.has_best_effort_publisher and not image.is_best_effort:
            return "Its publisher is best effort, and reliability is set to reliable. Set reliability to auto."
        silent = "Its publisher is silent or has died, or its frames are lost on the way."
        return f"{silent} {large_frames_advice()}" if image.is_best_effort else silent

    def missing_for_range(self) -> str:
        """What a range that was asked for still lacks; empty if nothing."""
        wants_depth = is_remapped(self._node, "depth")
        if (wants_depth or self.geometry.target_height) and not self.info.has_received:
            return f"No camera_info on {self.info.topic}, and a range needs it. Remap 'camera_info'."
        if wants_depth and not self.depth.has_received:
            return f"No {self.depth.type_name} on {self.depth.topic}. Check the remapping and depth_transport."
        return ""

    def _add_depth(self, message: Any) -> None:
        for depth in (message, *self.depth.take_waiting()):
            decode = functools.partial(decode_depth, depth)
            self.geometry.add_depth(stamp_ns(depth), len(depth.data), decode, depth.header.frame_id)
        self._on_depth()


def large_frames_advice() -> str:
    return (
        "Fast DDS drops large frames unless the camera's driver is started with: "
        f"export {profile_variable()}={shlex.quote(str(PROFILE))}"
    )
