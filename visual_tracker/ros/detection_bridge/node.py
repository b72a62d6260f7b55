"""detection_bridge: starts the tracker on a detector's box, and mirrors the tracker's boxes as detections."""

from __future__ import annotations

import functools
import math
import time
from collections.abc import Collection

from rclpy.node import Node

from visual_tracker.msg import TargetBox, TargetBoxArray
from visual_tracker.ros.common.parameters import NodeParameters
from visual_tracker.ros.common.running import run_node
from visual_tracker.ros.common.selection_settings import BridgeSettings
from visual_tracker.ros.common.subscriptions import POLL_PERIOD, STEADY_CLOCK, MatchedSubscription
from visual_tracker.ros.common.tracker_client import TrackerClient
from visual_tracker.srv import SetTarget

try:
    from vision_msgs.msg import Detection2DArray

    from visual_tracker.ros.detection_bridge.detections import Candidate, as_detections, best_candidate
except ModuleNotFoundError as error:
    raise SystemExit(f"error: {error}; install it with: sudo apt install ros-$ROS_DISTRO-vision-msgs") from None

ANSWER_TIMEOUT = 5.0
"""Seconds. A tracker that was restarted never answers what it was asked before."""


class DetectionBridge(Node):
    def __init__(self) -> None:
        super().__init__("detection_bridge")
        self._settings = NodeParameters(self, BridgeSettings, ("class_id", "min_score", "reselect_after"), self._on_set)
        tracker_node = self._settings.current.tracker_node
        self._tracker = TrackerClient(self, tracker_node)
        self._classes: dict[int, str] = {}
        self._has_heard_tracker = self._is_told_to_pick = False
        self._seen_at = self._asked_at = -math.inf
        self._mirror = self.create_publisher(Detection2DArray, "~/tracks", 10)
        self.create_subscription(TargetBoxArray, f"{tracker_node}/targets", self._on_targets, 10)
        detections = MatchedSubscription(self, Detection2DArray, "detections", self._on_detections)
        self.create_timer(POLL_PERIOD, detections.match, clock=STEADY_CLOCK)

    def _on_set(self, _: BridgeSettings, names: Collection[str]) -> None:
        self._is_told_to_pick |= "class_id" in names

    def _on_targets(self, boxes: TargetBoxArray) -> None:
        # A target that somebody else has chosen is not replaced, even if it is lost when this node starts.
        self._has_heard_tracker = True
        for target in boxes.targets:
            if target.id == boxes.primary_id and (target.state != TargetBox.LOST or math.isinf(self._seen_at)):
                self._seen_at = time.monotonic()
        self._mirror.publish(as_detections(boxes, self._classes))

    def _wants_target(self) -> bool:
        if not self._has_heard_tracker or time.monotonic() - self._asked_at < ANSWER_TIMEOUT:
            return False
        unseen_for = time.monotonic() - self._seen_at  # infinite until there has been a target
        return self._is_told_to_pick or unseen_for >= (self._settings.current.reselect_after or math.inf)

    def _on_detections(self, detections: Detection2DArray) -> None:
        settings = self._settings.current
        if self._wants_target() and (best := best_candidate(detections, settings.class_id, settings.min_score)):
            self._asked_at = time.monotonic()
            self._tracker.select(best.box, detections.header.stamp, False, functools.partial(self._on_answer, best))

    def _on_answer(self, picked: Candidate, answer: SetTarget.Response) -> None:
        self._asked_at = -math.inf
        if answer.success:
            self._is_told_to_pick, self._seen_at, self._classes = False, time.monotonic(), {answer.id: picked.class_id}
            self.get_logger().info(f"Target {answer.id} is a {picked.class_id!r} that scored {picked.score:.2f}")
        else:
            self.get_logger().warning(f"Cannot start on a detection: {answer.message}", throttle_duration_sec=5)


def main() -> int:
    return run_node(DetectionBridge)
