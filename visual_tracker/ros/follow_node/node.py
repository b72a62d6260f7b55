"""follow_node: an example controller that steers after the primary target, and stops whenever in doubt."""

from __future__ import annotations

from geometry_msgs.msg import Twist, TwistStamped, Vector3
from rclpy.node import Node
from std_msgs.msg import Header

from visual_tracker.media.decoding import stamp_ns
from visual_tracker.msg import TargetBoxArray
from visual_tracker.ros.common.parameters import NodeParameters
from visual_tracker.ros.common.running import await_delivery, run_node
from visual_tracker.ros.common.subscriptions import STEADY_CLOCK
from visual_tracker.ros.steering import Command, FollowSettings, steer
from visual_tracker.stamps import SECOND


class FollowNode(Node):
    def __init__(self) -> None:
        super().__init__("follow")
        adjustable = {entry.name for entry in FollowSettings.describe()} - {"stamped", "timeout"}
        self._settings = NodeParameters(self, FollowSettings, adjustable)
        settings = self._settings.current
        self._is_stopped, self._reasons = True, set[str]()
        self._commands = self.create_publisher(TwistStamped if settings.stamped else Twist, "cmd_vel", 1)
        topic = self.create_subscription(TargetBoxArray, "targets", self._follow, 1).topic_name
        silence = Command(f"stopped: no results on {topic}; is 'targets' remapped to a running tracker's?")
        self._watchdog = self.create_timer(settings.timeout, lambda: self._send(silence), clock=STEADY_CLOCK)

    def close(self) -> None:
        self._send(Command("stopped: exiting"))
        await_delivery(self._commands)

    def _follow(self, boxes: TargetBoxArray) -> None:
        self._watchdog.reset()
        age = (self.get_clock().now().nanoseconds - stamp_ns(boxes)) / SECOND
        self._send(steer(boxes, age, self._settings.current))

    def _send(self, command: Command) -> None:
        message = Twist(linear=Vector3(x=command.speed), angular=Vector3(y=command.tilt_rate, z=command.turn_rate))
        if self._settings.current.stamped:
            header = Header(stamp=self.get_clock().now().to_msg(), frame_id=self._settings.current.frame_id)
            message = TwistStamped(header=header, twist=message)
        self._commands.publish(message)
        # Each reason is logged once in a stop, because with a dead camera two of them take turns.
        if command.reason not in self._reasons:
            self._reasons = (self._reasons if self._is_stopped and command.is_stop else set()) | {command.reason}
            self._is_stopped = command.is_stop
            self.get_logger().info(command.reason)


def main() -> int:
    return run_node(FollowNode)
