"""camera_node's publishers: each frame raw and compressed, with its CameraInfo."""

from __future__ import annotations

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs import msg
from std_msgs.msg import Header

from visual_tracker.ros.camera_node.calibration import pinhole, read_calibration
from visual_tracker.ros.camera_node.settings import CameraSettings
from visual_tracker.ros.common.image_messages import jpeg_message, raw_message
from visual_tracker.ros.common.topics import sibling_topic
from visual_tracker.vision.arrays import Image

QUEUE = 5
"""Frames kept for a reliable subscriber that has missed one."""


class CameraOutputs:
    def __init__(self, node: Node, settings: CameraSettings) -> None:
        self._logger, self._settings = node.get_logger(), settings
        self.calibration = read_calibration(settings.calibration_file) if settings.calibration_file else None
        qos = QoSProfile(depth=QUEUE, reliability=ReliabilityPolicy[settings.reliability.upper()])
        raw = node.create_publisher(msg.Image, "image", qos)
        self.topic: str = raw.topic_name
        jpeg = node.create_publisher(msg.CompressedImage, f"{self.topic}/compressed", qos)
        self._images = ((raw, raw_message), (jpeg, jpeg_message))
        self._info = node.create_publisher(msg.CameraInfo, sibling_topic(node, "camera_info", self.topic), qos)

    @property
    def subscribers(self) -> int:
        return sum(publisher.get_subscription_count() for publisher, _ in self._images)

    def publish(self, image: Image, header: Header) -> None:
        info = self._info_for(image.shape[1], image.shape[0])
        info.header = header
        self._info.publish(info)
        for publisher, encode in self._images:
            if publisher.get_subscription_count():
                publisher.publish(encode(image, header))

    def _info_for(self, width: int, height: int) -> msg.CameraInfo:
        info = self.calibration
        if info is None:
            return pinhole(width, height, self._settings.lens_field_of_view)
        if (info.width, info.height) == (width, height):
            return info
        # A camera may crop as well as scale for another size, so the lens cannot be inferred.
        self._logger.error(
            f"The calibration is for {info.width}x{info.height} and the frames are {width}x{height}, so camera_info "
            "says uncalibrated. Calibrate at the frames' size.",
            once=True,
        )
        return pinhole(width, height, 0)
