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
from visual_tracker.targets.messages import primary_target

try:
    from vision_msgs.msg import Detection2DArray

    from visual_tracker.ros.detection_bridge.detections import Candidate, as_detections, chosen_candidate
except ModuleNotFoundError as error:
    raise SystemExit(f"error: {error}; install it with: sudo apt install ros-$ROS_DISTRO-vision-msgs") from None

ANSWER_TIMEOUT = 5.0
"""Seconds. A tracker that was restarted never answers what it was asked before."""
ADJUSTABLE = ("class_id", "min_score", "choose", "anyone", "reselect_after")
REPORT_PERIOD = 1.0
SETTLING = 0.5
"""Seconds. A target that was just chosen is LOST until the tracker has caught up with the camera."""


class DetectionBridge(Node):
    def __init__(self) -> None:
        super().__init__("detection_bridge")
        self._settings = NodeParameters(self, BridgeSettings, ADJUSTABLE, self._on_set)
        tracker_node = self._settings.current.tracker_node
        self._tracker = TrackerClient(self, tracker_node)
        self._classes: dict[int, str] = {}
        self._boxes: TargetBoxArray | None = None
        """The tracker's newest."""
        self._is_told_to_pick, self._reported = False, ""
        self._seen_at = self._asked_at = -math.inf
        self._mirror = self.create_publisher(Detection2DArray, "~/tracks", 10)
        self.create_subscription(TargetBoxArray, f"{tracker_node}/targets", self._on_targets, 10)
        self._detections = MatchedSubscription(self, Detection2DArray, "detections", self._on_detections)
        self.create_timer(POLL_PERIOD, self._detections.match, clock=STEADY_CLOCK)
        self.create_timer(REPORT_PERIOD, self._report, clock=STEADY_CLOCK)

    def _on_set(self, _: BridgeSettings, names: Collection[str]) -> None:
        self._is_told_to_pick |= "class_id" in names

    def _on_targets(self, boxes: TargetBoxArray) -> None:
        # A target that somebody else has chosen is not replaced, even if it is lost when this node starts.
        self._boxes = boxes
        if self._is_seen() or (primary_target(boxes) and math.isinf(self._seen_at)):
            self._seen_at = time.monotonic()
        self._mirror.publish(as_detections(boxes, self._classes))

    def _wants_target(self) -> bool:
        if self._is_told_to_pick or math.isinf(self._seen_at):
            return True
        settings, unseen_for = self._settings.current, time.monotonic() - self._seen_at
        return settings.anyone and not self._is_seen() and unseen_for >= max(settings.reselect_after, SETTLING)

    def _is_seen(self) -> bool:
        primary = self._boxes and primary_target(self._boxes)
        return bool(primary and primary.state != TargetBox.LOST)

    def _awaited(self) -> str:
        settings, boxes = self._settings.current, self._boxes
        if not boxes:
            return f"the tracker's results on {self.resolve_topic_name(f'{settings.tracker_node}/targets')}"
        if self._wants_target():
            if not self._detections.has_received:
                return f"a detector on {self._detections.topic}"
            return f"a detection of class {settings.class_id or 'any'} that scores {settings.min_score:g} or more"
        if self._is_seen():
            return ""
        awaited = f"target {boxes.primary_id} to come back"
        if not boxes.primary_id:
            awaited = "a target to be chosen: the last was removed, or the tracker restarted with no target_file"
        if settings.anyone:
            return f"{awaited}. After {settings.reselect_after:g} s anyone will do"
        return f"{awaited}. To take another, set class_id again, or set anyone to true"

    def _report(self) -> None:
        awaited = self._awaited()
        if awaited and awaited != self._reported:
            self.get_logger().info(f"Waiting for {awaited}")
        self._reported = awaited

    def _on_detections(self, detections: Detection2DArray) -> None:
        boxes = self._boxes
        if not boxes or time.monotonic() - self._asked_at < ANSWER_TIMEOUT or not self._wants_target():
            return
        if best := chosen_candidate(detections, self._settings.current, (boxes.image_width, boxes.image_height)):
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
