"""How the names of a camera's topics follow from each other."""

from __future__ import annotations

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image


def is_remapped(node: Node, name: str) -> bool:
    return node.resolve_topic_name(name) != node.resolve_topic_name(name, only_expand=True)


def camera_info_topic(node: Node, image_topic: str) -> str:
    """The sibling of a resolved image topic, unless `camera_info` is remapped."""
    return "camera_info" if is_remapped(node, "camera_info") else image_topic.rpartition("/")[0] + "/camera_info"


def transport_topic(node: Node, name: str, transport: str, compressed: str) -> tuple[str, str, type]:
    """The base topic, the topic to subscribe to, and its type. A name remapped to the compressed topic means that."""
    resolved = node.resolve_topic_name(name)
    base = resolved.removesuffix(f"/{compressed}")
    if transport == "raw" and base == resolved:
        return base, name, Image
    return base, f"{base}/{compressed}", CompressedImage
