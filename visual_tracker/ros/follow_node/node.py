"""follow_node: an example controller that steers after the primary target, and stops whenever in doubt."""

from __future__ import annotations

import math
import time

from nav_msgs.msg import Odometry
from rclpy.node import Node

from visual_tracker.media.decoding import stamp_ns
from visual_tracker.msg import TargetBoxArray
from visual_tracker.ros.common.parameters import NodeParameters
from visual_tracker.ros.common.running import run_node
from visual_tracker.ros.common.subscriptions import POLL_PERIOD, STEADY_CLOCK
from visual_tracker.ros.common.topics import sibling_topic
from visual_tracker.ros.common.transform_listener import TransformListener
from visual_tracker.ros.follow_node.base import Base
from visual_tracker.ros.follow_node.surroundings import Surroundings
from visual_tracker.ros.steering import Command, FollowSettings, Pace
from visual_tracker.stamps import SECOND

REPEAT_AFTER = 5.0
"""Seconds before the log gives the same reason again, because two of them may take turns."""


class FollowNode(Node):
    def __init__(self) -> None:
        super().__init__("follow")
        adjustable = {entry.name for entry in FollowSettings.describe()} - {"stamped", "timeout"}
        self._settings = NodeParameters(self, FollowSettings, adjustable)
        settings = self._settings.current
        self._base, self._pace = Base(self, settings.stamped), Pace(settings.timeout)
        self._logged, self._logged_at = "", dict[str, float]()
        self.create_timer(POLL_PERIOD, self._base.match, clock=STEADY_CLOCK)
        topic = self.create_subscription(TargetBoxArray, "targets", self._follow, 1).topic_name
        self._surroundings = Surroundings()
        self._transforms = TransformListener(self, self._surroundings.transforms)
        self.create_subscription(Odometry, sibling_topic(self, "odometry", topic), self._note_odometry, 1)
        silence = Command(f"stopped: no results on {topic}; is 'targets' remapped to a running tracker's?")
        self._watchdog = self.create_timer(
            settings.timeout, lambda: self._send(self._pace.refusal or silence), clock=STEADY_CLOCK
        )

    def close(self) -> None:
        self._send(Command("stopped: exiting"))
        self._base.flush()

    def _note_odometry(self, odometry: Odometry) -> None:
        self._surroundings.odometry = odometry

    def _follow(self, boxes: TargetBoxArray) -> None:
        self._watchdog.reset()
        age = (self.get_clock().now().nanoseconds - stamp_ns(boxes)) / SECOND
        self._pace.note_result(time.monotonic())
        command = self._surroundings.steer(boxes, age, self._settings.current)
        self._send(command if command.is_stop else self._pace.refusal or command)

    def _send(self, command: Command) -> None:
        self._base.send(command, self._settings.current.frame_id)
        reason, now = command.reason, time.monotonic()
        if self._base.problem and not command.is_stop:
            reason += f", but {self._base.problem}"
        if reason != self._logged and now - self._logged_at.get(reason, -math.inf) > REPEAT_AFTER:
            self._logged, self._logged_at[reason] = reason, now
            self.get_logger().info(reason)


def main() -> int:
    return run_node(FollowNode)
