"""Reads /clock when the time may be needed. rclpy wakes for every tick, which at 1 kHz takes a quarter of a core."""

from __future__ import annotations

from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from visual_tracker.ros.common.subscriptions import take_waiting


class _Unattended(ReentrantCallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False


_UNATTENDED = _Unattended()


def leave_unattended(subscription: Any) -> None:
    """The executor no longer wakes for its messages, which wait until they are taken."""
    # Under Fast DDS, waiting for a subscription's QoS events wakes for its messages too.
    for entity in (subscription, *subscription.event_handlers):
        entity.callback_group = _UNATTENDED


def read_clock(node: Node) -> None:
    """Bring the node's time up to the newest tick. Only another thread than the executor's has to call this."""
    for subscription in node.subscriptions:
        if subscription.msg_type is Clock:
            leave_unattended(subscription)
            for tick in take_waiting(subscription, 1):
                subscription.callback(tick)


class ClockReadingExecutor(SingleThreadedExecutor):
    def wait_for_ready_callbacks(self, *arguments: Any, **named: Any) -> Any:
        try:
            return super().wait_for_ready_callbacks(*arguments, **named)
        finally:
            for node in self.get_nodes():
                read_clock(node)
