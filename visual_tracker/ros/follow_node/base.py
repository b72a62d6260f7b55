"""The base's cmd_vel topic, in the type that the base takes."""

from __future__ import annotations

from typing import Any

from geometry_msgs.msg import Twist, TwistStamped, Vector3
from rclpy.node import Node
from std_msgs.msg import Header

from visual_tracker.ros.common.running import await_delivery
from visual_tracker.ros.steering import Command

TOPIC = "cmd_vel"
TYPES = {"geometry_msgs/msg/Twist": Twist, "geometry_msgs/msg/TwistStamped": TwistStamped}


class Base:
    def __init__(self, node: Node, stamped: str) -> None:
        """Call `match` now and then, as a base may start late or be replaced."""
        self._node, self._follows_subscribers = node, stamped == "auto"
        self._publisher: Any = node.create_publisher(TwistStamped if stamped == "true" else Twist, TOPIC, 1)
        self.problem = ""
        """Why the commands may not reach a base."""

    def match(self) -> None:
        topic = self._publisher.topic_name
        subscribers = self._node.get_subscriptions_info_by_topic(topic)
        wanted = {TYPES[info.topic_type] for info in subscribers if info.topic_type in TYPES}
        if self._follows_subscribers and wanted and self._publisher.msg_type not in wanted:
            self._node.destroy_publisher(self._publisher)
            self._publisher = self._node.create_publisher(wanted.pop(), TOPIC, 1)
            self._node.get_logger().info(f"Publishing {self._publisher.msg_type.__name__}, which {topic} takes")
        sent = self._publisher.msg_type
        if deaf := [info for info in subscribers if TYPES.get(info.topic_type) is not sent]:
            self.problem = (
                f"{deaf[0].node_name} takes {deaf[0].topic_type} on {topic}, not {sent.__name__}; see stamped"
            )
        else:
            self.problem = "" if subscribers else f"nothing subscribes to {topic}; remap 'cmd_vel' to the base's topic"

    def send(self, command: Command, frame_id: str) -> None:
        message = Twist(linear=Vector3(x=command.speed), angular=Vector3(y=command.tilt_rate, z=command.turn_rate))
        if self._publisher.msg_type is TwistStamped:
            header = Header(stamp=self._node.get_clock().now().to_msg(), frame_id=frame_id)
            message = TwistStamped(header=header, twist=message)
        self._publisher.publish(message)

    def flush(self) -> None:
        await_delivery(self._publisher)
