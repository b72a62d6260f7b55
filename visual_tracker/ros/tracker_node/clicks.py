"""Choosing a target with two clicks in rqt_image_view or Foxglove."""

from __future__ import annotations

import time
from collections.abc import Callable

from geometry_msgs.msg import Point, PointStamped
from rclpy.node import Node

from visual_tracker.media.decoding import stamp_ns
from visual_tracker.ros.common.endpoints import subscribe
from visual_tracker.targets.corners import Corners
from visual_tracker.trackers import Box

FOXGLOVE_TOPIC = "/foxglove/cursor/click"
QUEUE = 10


class Clicks:
    def __init__(
        self, node: Node, image_topics: list[str], select: Callable[[Box, int], object], refusal: Callable[[], str]
    ) -> None:
        """`select` gets the box and the stamp of its frame, and may refuse with ValueError.

        `refusal` says why clicks do not count at present, and is empty if they do.
        """
        self._node, self._select, self._refusal = node, select, refusal
        self._corners = Corners()
        self._frame_id, self._stamp_ns = "", 0
        viewed = [base + transport for base in image_topics for transport in ("", "/compressed")]
        self._subscriptions = [
            *(subscribe(node, Point, f"{topic}_mouse_left", self._on_rqt, QUEUE) for topic in viewed),
            subscribe(node, PointStamped, FOXGLOVE_TOPIC, self._on_foxglove, QUEUE),
        ]

    @property
    def first_corner(self) -> tuple[float, float] | None:
        return self._corners.first(time.monotonic())

    def note_frame(self, frame_id: str, frame_stamp_ns: int) -> None:
        self._frame_id, self._stamp_ns = frame_id, frame_stamp_ns

    def destroy(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def _on_rqt(self, point: Point) -> None:
        self._on_click(point, 0)

    def _on_foxglove(self, click: PointStamped) -> None:
        # All of Foxglove's panels share the topic, so the click may be on another camera's picture.
        if click.header.frame_id in ("", self._frame_id):
            self._on_click(click.point, stamp_ns(click) if stamp_ns(click) < self._stamp_ns else 0)

    def _on_click(self, point: Point, frame_stamp_ns: int) -> None:
        if refusal := self._refusal():
            self._corners = Corners()
            self._node.get_logger().warning(f"Ignoring a click: {refusal}", throttle_duration_sec=5)
            return
        try:
            if box := self._corners.click(point.x, point.y, time.monotonic()):
                self._select(box, frame_stamp_ns)
            else:
                self._node.get_logger().info(f"Corner at {point.x:g},{point.y:g}; now click the opposite one")
        except ValueError as error:
            self._node.get_logger().warning(f"Ignoring the clicks: {error}")
