"""The least that a node can do to answer a frame. Arguments: `empty` or `csrt`, the reliability, and the box."""

import sys

import cv2
import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image
from visual_tracker.msg import TargetBox, TargetBoxArray

from visual_tracker.ros.common.running import run_node


class ReferenceNode(Node):
    def __init__(self, kind, reliability, box):
        super().__init__("tracker")
        self._box = [round(float(word)) for word in box.split(",")]
        self._csrt = None
        self._publisher = self.create_publisher(TargetBoxArray, "~/targets", 10)
        qos = QoSProfile(depth=1, reliability=ReliabilityPolicy[reliability.upper()])
        self.create_subscription(Image, "image", self._track if kind == "csrt" else self._reply, qos)

    def _reply(self, message):
        self._publisher.publish(TargetBoxArray(header=message.header))

    def _track(self, message):
        image = np.frombuffer(message.data, np.uint8).reshape(message.height, message.width, 3)
        if self._csrt is None:
            self._csrt = cv2.TrackerCSRT.create()
            self._csrt.init(image, self._box)
        else:
            _, self._box = self._csrt.update(image)
        x, y, width, height = map(float, self._box)
        target = TargetBox(x=x, y=y, width=width, height=height)
        self._publisher.publish(TargetBoxArray(header=message.header, targets=[target]))


if __name__ == "__main__":
    sys.exit(run_node(lambda: ReferenceNode(*sys.argv[1:4])))
