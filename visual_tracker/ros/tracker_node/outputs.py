"""The tracker node's publishers. All are reliable, because RViz and Nav2 subscribe that way."""

from __future__ import annotations

import math

import cv2
from geometry_msgs.msg import Point, PoseStamped
from rclpy.node import Node
from sensor_msgs import msg as sensor_msgs
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from visual_tracker.media.compositing import as_bgr
from visual_tracker.media.drawing import STATE_COLOURS, draw_target
from visual_tracker.msg import InterferenceStatus, InterferenceStatusArray, TargetBox, TargetBoxArray
from visual_tracker.ros.common.endpoints import advertise
from visual_tracker.ros.common.image_messages import jpeg_message, raw_message
from visual_tracker.ros.tracker_node.markers import target_markers, target_pose
from visual_tracker.ros.tracker_node.world_outputs import WorldOutputs
from visual_tracker.targets import Snapshot
from visual_tracker.targets.messages import interference_status_array, target_box_array
from visual_tracker.vision.arrays import Image

MESSAGE_TYPES = {"geometry_msgs/msg/Point": Point} | {
    f"visual_tracker/msg/{kind.__name__}": kind
    for kind in (TargetBox, TargetBoxArray, InterferenceStatus, InterferenceStatusArray)
}
RESULT_QUEUE = 10


class TrackerOutputs:
    def __init__(self, node: Node) -> None:
        self.targets = advertise(node, TargetBoxArray, "~/targets", RESULT_QUEUE)
        self._interference = advertise(node, InterferenceStatusArray, "~/interference", RESULT_QUEUE)
        self._pose = advertise(node, PoseStamped, "~/pose", RESULT_QUEUE)
        self._markers = advertise(node, MarkerArray, "~/markers", RESULT_QUEUE)
        self._world = WorldOutputs(node, RESULT_QUEUE)
        self._overlay = advertise(node, sensor_msgs.Image, "~/overlay", 1)
        self._jpeg = advertise(node, sensor_msgs.CompressedImage, f"{self._overlay.topic_name}/compressed", 1)
        self.overlay_topic: str = self._overlay.topic_name

    def publish(self, snapshot: Snapshot, header: Header, world_frame: str) -> None:
        self.targets.publish(target_box_array(snapshot, header, MESSAGE_TYPES))
        self._interference.publish(interference_status_array(snapshot, header, MESSAGE_TYPES))
        primary = snapshot.primary
        if primary and primary.claimed and not math.isnan(primary.place.range):
            self._pose.publish(PoseStamped(header=header, pose=target_pose(primary.place)))
        in_world = Header(stamp=header.stamp, frame_id=world_frame)
        self._world.publish(snapshot, in_world)
        if self._markers.get_subscription_count():
            markers = target_markers(snapshot, header) + self._world.markers(snapshot, in_world)
            self._markers.publish(MarkerArray(markers=markers))

    def publish_overlay(
        self, image: Image, snapshot: Snapshot, header: Header, corner: tuple[float, float] | None
    ) -> None:
        """At the frame's own size, so that a click on it is a pixel of the frame. `corner` marks a first click."""
        wanted = [
            (publisher, encode)
            for publisher, encode in ((self._overlay, raw_message), (self._jpeg, jpeg_message))
            if publisher.get_subscription_count()
        ]
        if not wanted:
            return
        picture = as_bgr(image)
        for target in snapshot.targets:
            is_marked = target.id == snapshot.primary_id and len(snapshot.targets) > 1
            label = f"{target.id}{'*' if is_marked else ''} {target.status}"
            if not math.isnan(target.place.range):
                label += f" {target.place.range:.1f} m"
            draw_target(picture, target.result.box, label, target.result.state.name)
        if corner and 0 <= corner[0] < snapshot.image_width and 0 <= corner[1] < snapshot.image_height:
            size = snapshot.image_height // 20
            cv2.drawMarker(
                picture, (int(corner[0]), int(corner[1])), STATE_COLOURS["TRACKING"], 0, size, 1 + size // 16
            )
        for publisher, encode in wanted:
            publisher.publish(encode(picture, header))
