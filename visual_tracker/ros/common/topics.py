"""How the names of topics follow from each other."""

from __future__ import annotations

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image


def is_remapped(node: Node, name: str) -> bool:
    return node.resolve_topic_name(name) != node.resolve_topic_name(name, only_expand=True)


def sibling_topic(node: Node, name: str, topic: str) -> str:
    """The one of this name beside a resolved topic, unless the name is remapped."""
    return name if is_remapped(node, name) else f"{topic.rpartition('/')[0]}/{name}"


def transport_topic(node: Node, name: str, transport: str, compressed: str) -> tuple[str, str, type]:
    """The base topic, the topic to subscribe to, and its type. A name remapped to the compressed topic means that."""
    resolved = node.resolve_topic_name(name)
    base = resolved.removesuffix(f"/{compressed}")
    if transport == "raw" and base == resolved:
        return base, name, Image
    return base, f"{base}/{compressed}", CompressedImage
