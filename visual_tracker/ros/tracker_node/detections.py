"""The tracker node's optional `detections` topic."""

from __future__ import annotations

import importlib.util

from rclpy.node import Node
from rclpy.serialization import deserialize_message

from visual_tracker.media.decoding import stamp_ns
from visual_tracker.ros.common.subscriptions import MatchedSubscription
from visual_tracker.ros.common.topics import is_remapped
from visual_tracker.targets import TargetSet
from visual_tracker.targets.detections.boxes import detections_in

MAX_BYTES = 150_000
"""About 300 boxes. Making Python objects of thousands would hold up the frames for a second."""
WARN_EVERY = 30.0


class DetectionInput:
    def __init__(self, node: Node, targets: TargetSet) -> None:
        self._node, self._targets = node, targets
        self._subscription: MatchedSubscription | None = None
        if importlib.util.find_spec("vision_msgs"):
            from vision_msgs.msg import Detection2DArray

            self._type = Detection2DArray
            self._subscription = MatchedSubscription(node, Detection2DArray, "detections", self._receive, raw=True)
        elif is_remapped(node, "detections"):
            node.get_logger().error("detections needs vision_msgs: sudo apt install ros-$ROS_DISTRO-vision-msgs")

    def match(self) -> None:
        if self._subscription:
            self._subscription.match()

    def destroy(self) -> None:
        if self._subscription:
            self._subscription.destroy()

    def _receive(self, content: bytes) -> None:
        logger = self._node.get_logger()
        if len(content) > MAX_BYTES:
            logger.warning(
                "Ignoring detections with over about 300 boxes; raise the detector's threshold",
                throttle_duration_sec=WARN_EVERY,
            )
            return
        message = deserialize_message(content, self._type)
        detections = detections_in(message)
        if not self._targets.add_detections(detections.boxes, stamp_ns(message), detections.classes):
            logger.warning(
                "Ignoring detections whose stamp is over 1 s from the newest frame's; they need their image's stamp",
                throttle_duration_sec=WARN_EVERY,
            )
