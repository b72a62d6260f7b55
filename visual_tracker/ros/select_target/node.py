"""select_target: a window in which to drag a box around the target. It can run on another computer."""

from __future__ import annotations

import sys
from typing import Any

from rclpy.node import Node

from visual_tracker.media.decoding import ImageDecoder
from visual_tracker.media.window import SelectionWindow
from visual_tracker.ros.common.parameters import NodeParameters
from visual_tracker.ros.common.running import run_node
from visual_tracker.ros.common.selection_settings import SelectSettings
from visual_tracker.ros.common.subscriptions import POLL_PERIOD, STEADY_CLOCK, MatchedSubscription
from visual_tracker.ros.common.topics import is_remapped, transport_topic
from visual_tracker.ros.common.tracker_client import TrackerClient
from visual_tracker.threads import limit_opencv_threads

REFRESH_PERIOD = 1 / 30
_KEYS = "Drag: choose a target     Shift-drag: add one     Esc: cancel     Delete: remove all     Q: quit"


class SelectTarget(Node):
    """It shows the tracker's overlay, which exists whatever the camera sends, unless `image` is remapped."""

    def __init__(self) -> None:
        super().__init__("select_target")
        settings = NodeParameters(self, SelectSettings).current
        tracker = TrackerClient(self, settings.tracker_node)
        self._window = SelectionWindow(
            "Select target", _KEYS, lambda box, stamp, add: tracker.select(box, stamp, add, self._report)
        )
        self._window.bind_key("Delete", lambda: tracker.remove_all(self._report))
        self._decoder = ImageDecoder()
        self._newest: Any = None
        name = "image" if is_remapped(self, "image") else f"{settings.tracker_node}/overlay"
        _, topic, message_type = transport_topic(self, name, settings.image_transport, "compressed")
        self._frames = MatchedSubscription(self, message_type, topic, self._keep)
        self._window.say_while_empty(f"Waiting for frames on {self._frames.topic}")
        self.create_timer(POLL_PERIOD, self._frames.match, clock=STEADY_CLOCK)
        self.create_timer(REFRESH_PERIOD, self._refresh, clock=STEADY_CLOCK)

    def _keep(self, message: Any) -> None:
        self._newest = message

    def _refresh(self) -> None:
        # The mouse comes first, so that a press belongs to the picture that was on the screen.
        self._window.attend()
        if self._window.is_closed:
            sys.exit()
        if self._newest is not None and not self._window.held:
            message, self._newest = self._newest, None
            try:
                self._window.show(self._decoder.decode(message), message.header.stamp)
                self.get_logger().info(f"Showing {self._frames.topic}", once=True)
            except ValueError as error:
                self._window.say(f"Cannot show a frame: {error}")

    def _report(self, answer: Any) -> None:
        text = answer.message if answer.success else f"Refused: {answer.message}"
        self._window.say(text)
        self.get_logger().info(text)


def main() -> int:
    limit_opencv_threads()
    return run_node(SelectTarget)
