"""Publishers and subscriptions without rclpy's default QoS warnings.

Those cost two handlers apiece, which the executor goes through between a frame's arrival and its callback.
The other end of a mismatched topic still warns.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rclpy.node import Node

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks


def advertise(node: Node, message_type: type, topic: str, qos: Any) -> Any:
    events = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(message_type, topic, qos, event_callbacks=events)


def subscribe(
    node: Node, message_type: type, topic: str, callback: Callable[[Any], None], qos: Any, raw: bool = False
) -> Any:
    events = SubscriptionEventCallbacks(use_default_callbacks=False)
    return node.create_subscription(message_type, topic, callback, qos, event_callbacks=events, raw=raw)
