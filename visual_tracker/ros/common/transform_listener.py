"""Feeds a TransformBuffer from /tf and /tf_static. rclpy would wake for each message, so /tf is read in batches."""

from __future__ import annotations

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from visual_tracker.ros.common.endpoints import subscribe
from visual_tracker.ros.common.sim_time import leave_unattended
from visual_tracker.ros.common.subscriptions import POLL_PERIOD, STEADY_CLOCK, take_waiting
from visual_tracker.stamps import SECOND
from visual_tracker.targets.geometry.transforms import TransformBuffer

QUEUE = 200

BUSY_PERIOD = 0.015
"""Seconds between readings while messages come, so that few are left for when a frame is waiting."""


class TransformListener:
    def __init__(self, node: Node, buffer: TransformBuffer) -> None:
        self._node, self._buffer = node, buffer
        latched = QoSProfile(depth=QUEUE, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._static = subscribe(node, TFMessage, "/tf_static", lambda message: buffer.add(message, True), latched)
        self._moving = subscribe(node, TFMessage, "/tf", buffer.add, QUEUE)
        leave_unattended(self._moving)
        self._timer = node.create_timer(POLL_PERIOD, self._poll, clock=STEADY_CLOCK)
        self._count = 0
        buffer.fetch = self._read

    def destroy(self) -> None:
        self._node.destroy_timer(self._timer)
        self._node.destroy_subscription(self._moving)
        self._node.destroy_subscription(self._static)

    def _read(self) -> None:
        for message in take_waiting(self._moving, QUEUE):
            self._buffer.add(message)
            self._count += 1

    def _poll(self) -> None:
        self._read()
        self._timer.timer_period_ns = round((BUSY_PERIOD if self._count else POLL_PERIOD) * SECOND)
        self._count = 0
