"""A subscription that matches its publishers' QoS, also when they appear late or are replaced.

The usual sensor-data QoS loses most HD frames from a reliable camera, and a reliable subscription hears nothing from a
best-effort one. Humble has neither BEST_AVAILABLE nor matched events, so the graph is polled.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from visual_tracker.ros.common.endpoints import subscribe

POLL_PERIOD = 0.25
STEADY_CLOCK = Clock(clock_type=ClockType.STEADY_TIME)
"""For timers that must run while simulated time stands still."""


def take_waiting(subscription: Any, limit: int) -> list[Any]:
    """Oldest first. There is a limit, because a fast publisher can refill the queue as quickly as it is emptied."""
    messages: list[Any] = []
    # rclpy's executor takes one message a turn, and has no public call that says whether a newer one waits.
    with subscription.handle:
        while len(messages) < limit and (taken := subscription.handle.take_message(subscription.msg_type, False)):
            messages.append(taken[0])
    return messages


class MatchedSubscription:
    def __init__(
        self,
        node: Node,
        message_type: type,
        topic: str,
        callback: Callable[[Any], None],
        *,
        depth: int = 1,
        reliability: str = "auto",
        latched: bool = False,
        raw: bool = False,
    ) -> None:
        """Call `match` every POLL_PERIOD. With `latched`, a message that was published once, earlier, arrives too."""
        self.topic = node.resolve_topic_name(topic)
        self.type_name = f"{message_type.__module__.partition('.')[0]}/msg/{message_type.__name__}"
        self.publishers: list[Any] = []
        """The TopicEndpointInfo of each, as of the last `match`."""
        self.has_received = False
        self._node, self._type, self._name, self._callback = node, message_type, topic, callback
        self._depth, self._reliability, self._latched, self._raw = depth, reliability, latched, raw
        self._qos = self._wanted_qos()
        self._subscription = self._subscribe()

    @property
    def is_best_effort(self) -> bool:
        return bool(self._qos.reliability == ReliabilityPolicy.BEST_EFFORT)

    @property
    def has_best_effort_publisher(self) -> bool:
        return any(info.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for info in self.publishers)

    def match(self) -> None:
        wanted = self._wanted_qos()
        if wanted != self._qos:
            self.destroy()
            self._qos = wanted
            self._subscription = self._subscribe()

    def take_waiting(self) -> list[Any]:
        """From the callback: the messages that queued up behind its own, oldest first."""
        return take_waiting(self._subscription, self._depth - 1)

    def destroy(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _wanted_qos(self) -> QoSProfile:
        self.publishers = self._node.get_publishers_info_by_topic(self._name)
        # Reliable until a publisher says otherwise. A best-effort camera that waits for a subscriber goes on waiting
        # until the change, whereas the change from best effort to reliable would lose a first frame.
        best_effort = self.has_best_effort_publisher if self._reliability == "auto" else self._reliability != "reliable"
        offered = {info.qos_profile.durability for info in self.publishers}
        latched = self._latched and offered == {DurabilityPolicy.TRANSIENT_LOCAL}
        return QoSProfile(
            depth=self._depth,
            reliability=ReliabilityPolicy.BEST_EFFORT if best_effort else ReliabilityPolicy.RELIABLE,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )

    def _subscribe(self) -> Any:
        return subscribe(self._node, self._type, self._name, self._receive, self._qos, self._raw)

    def _receive(self, message: Any) -> None:
        self.has_received = True
        self._callback(message)
