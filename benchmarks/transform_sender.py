"""Publishes a standing robot's odometry and head angle on `tf` at 200 Hz, from a process of its own."""

import sys

from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from support.world import Robot
from support.world.messages import tf_message
from support.world.nodes import ROS_MESSAGES
from visual_tracker.ros.common.running import run_node

RATE = 200


class Sender(Node):
    def __init__(self):
        super().__init__("transform_sender")
        self._message = tf_message(Robot().moving_links(), 0, ROS_MESSAGES)
        self._publisher = self.create_publisher(TFMessage, "tf", 100)
        self.create_timer(1 / RATE, self._send)
        print("sending")

    def _send(self):
        for entry in self._message.transforms:
            entry.header.stamp = self.get_clock().now().to_msg()
        self._publisher.publish(self._message)


if __name__ == "__main__":
    sys.exit(run_node(Sender))
