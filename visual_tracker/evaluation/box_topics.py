"""Reads ground truth from a topic of a bag."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from visual_tracker.evaluation.box_table import ABSENT, BoxTable, enclosing_box
from visual_tracker.media.bags import Bag
from visual_tracker.media.decoding import stamp_ns
from visual_tracker.media.frames import TruncatedError
from visual_tracker.trackers import State
from visual_tracker.vision.boxes import Box


def read_box_topic(bag: Bag, topic: str) -> BoxTable:
    """A message with no box says that the target is absent."""
    topic = bag.choose_topic(BOX_TYPES, topic, "--truth-topic")
    box_of = BOX_TYPES[bag.topics[topic].type]
    rows = {}
    with contextlib.suppress(TruncatedError):  # Reading the images reports that.
        for number, (_, _, message) in enumerate(bag.messages([topic])):
            try:
                if message is None:
                    raise ValueError("its bytes do not fit its type")
                box = box_of(message)
            except ValueError as error:
                raise ValueError(f"message {number} of {topic}: {error}") from None
            rows[stamp_ns(message)] = box if np.isfinite(box).all() and min(box[2:]) > 0 else ABSENT
    if not rows:
        raise ValueError(f"no message of {topic} can be read")
    return BoxTable(topic, np.array(list(rows.values()), float), stamps_ns=np.array(list(rows)))


def _primary_target(message: Any) -> Box:
    targets = [target for target in message.targets if target.id == message.primary_id or len(message.targets) == 1]
    if message.targets and not targets:
        raise ValueError("it has several targets and no primary one")
    if not targets or targets[0].state == State.LOST:
        return ABSENT
    return Box(targets[0].x, targets[0].y, targets[0].width, targets[0].height)


def _detection(message: Any) -> Box:
    centre = getattr(message.bbox.center, "position", message.bbox.center)  # vision_msgs 4 moved it.
    return Box.around(centre.x, centre.y, message.bbox.size_x, message.bbox.size_y)


def _only_detection(message: Any) -> Box:
    if len(message.detections) > 1:
        raise ValueError(f"it has {len(message.detections)} detections, and ground truth must describe one target")
    return _detection(message.detections[0]) if message.detections else ABSENT


def _polygon(message: Any) -> Box:
    points = message.polygon.points
    return enclosing_box([point.x for point in points], [point.y for point in points]) if points else ABSENT


BOX_TYPES: dict[str, Callable[[Any], Box]] = {
    "visual_tracker/msg/TargetBoxArray": _primary_target,
    "vision_msgs/msg/Detection2DArray": _only_detection,
    "vision_msgs/msg/Detection2D": _detection,
    "geometry_msgs/msg/PolygonStamped": _polygon,
}
