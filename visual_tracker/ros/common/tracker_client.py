"""Asks a tracker node to start on a box, for select_target and detection_bridge."""

from __future__ import annotations

from collections.abc import Callable

from builtin_interfaces.msg import Time
from rclpy.node import Node

from visual_tracker.srv import RemoveTarget, SetTarget
from visual_tracker.vision.boxes import Box


class TrackerClient:
    """Nothing here blocks. Each answer goes to a callback, and has `success` and `message`."""

    def __init__(self, node: Node, tracker_node: str) -> None:
        self._set = node.create_client(SetTarget, f"{tracker_node}/set_target")
        self._remove = node.create_client(RemoveTarget, f"{tracker_node}/remove_target")
        self._absent = f"no tracker answers at {node.resolve_service_name(tracker_node)}; check tracker_node"

    def select(self, box: Box, stamp: Time, add: bool, on_answer: Callable[[SetTarget.Response], None]) -> None:
        if not self._set.service_is_ready():
            on_answer(SetTarget.Response(message=self._absent))
            return
        request = SetTarget.Request(**box._asdict(), stamp=stamp, add=add)
        self._set.call_async(request).add_done_callback(lambda future: on_answer(future.result()))

    def remove_all(self, on_answer: Callable[[RemoveTarget.Response], None]) -> None:
        if not self._remove.service_is_ready():
            on_answer(RemoveTarget.Response(message=self._absent))
            return
        self._remove.call_async(RemoveTarget.Request()).add_done_callback(lambda future: on_answer(future.result()))
