"""A bag's /tf and /tf_static, in step with its images."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from visual_tracker.media.bags.reader import Bag

TRANSFORM_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")


def transform_topics(bag: Bag) -> list[str]:
    """Also those in a namespace, as a robot among several has them, unless the bag has the plain ones."""
    found = [name for name, topic in bag.topics.items() if topic.type in TRANSFORM_TYPES and topic.message_count]
    return [name for name in found if name.lstrip("/") in ("tf", "tf_static")] or found


def recorded_transforms(path: Path, image_topic: str) -> Iterator[tuple[int, Any, bool]]:
    """Each TFMessage, after the index of the first image that a node could use it for, and whether it is static."""
    with Bag(path) as bag:
        entries, index = bag.messages([image_topic, *transform_topics(bag)], allow_cut=True), 0
        # What was recorded at the same instant as an image counts as before it.
        for _, together in itertools.groupby(entries, lambda entry: entry.recorded_ns):
            images = 0
            for topic, _, message in together:
                if topic == image_topic:
                    images += 1
                elif message:
                    yield index, message, topic.endswith("tf_static")
            index += images
