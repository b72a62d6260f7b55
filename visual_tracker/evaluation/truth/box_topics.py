"""Reads boxes from a topic of a bag: ground truth, or what a tracker said."""

from __future__ import annotations

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from visual_tracker.evaluation.truth.box_files import read_boxes
from visual_tracker.evaluation.truth.box_table import NO_RESULT, BoxTable, enclosing_box
from visual_tracker.evaluation.truth.cvat import read_cvat
from visual_tracker.media.bags.reader import Bag, is_bag
from visual_tracker.media.decoding import stamp_ns
from visual_tracker.media.frames import TruncatedError
from visual_tracker.targets.detections.boxes import box_of
from visual_tracker.trackers import Result, State
from visual_tracker.vision.boxes import Box


def read_table(path: Path, prefer_stamps: bool = False) -> BoxTable:
    """The boxes of a text file, of CVAT's XML, or of a bag with one box topic, such as `track --bag` writes."""
    if path.suffix.lower() == ".xml":
        return read_cvat(path)
    if not is_bag(path):
        return read_boxes(path, prefer_stamps)
    with Bag(path) as bag:
        if bag.damage:
            raise TruncatedError(bag.damage)
        return read_box_topic(bag, None)


def read_box_topic(bag: Bag, topic: str | None) -> BoxTable:
    """A message with no box says that the target is absent."""
    topic = bag.choose_topic(BOX_TYPES, topic, "--truth-topic")
    result_of = BOX_TYPES[bag.topics[topic].type]
    rows = {}
    for number, (_, _, message) in enumerate(bag.messages([topic], allow_cut=True)):  # Reading the images reports it.
        try:
            if message is None:
                raise ValueError("its bytes do not fit its type")
            result = result_of(message)
        except ValueError as error:
            raise ValueError(f"message {number} of {topic}: {error}") from None
        rows[stamp_ns(message)] = result if np.isfinite(result.box).all() and min(result.box[2:]) > 0 else NO_RESULT
    if not rows:
        raise ValueError(f"no message of {topic} can be read")
    boxes, states, confidences = zip(*((row.box, row.state, row.confidence) for row in rows.values()), strict=True)
    return BoxTable(topic, np.array(boxes, float), None, np.array(list(rows)), np.array(states), np.array(confidences))


def _primary_target(message: Any) -> Result:
    targets = [target for target in message.targets if target.id == message.primary_id or len(message.targets) == 1]
    if message.targets and not targets:
        raise ValueError("it has several targets and no primary one")
    for target in targets:
        return Result(Box(target.x, target.y, target.width, target.height), State(target.state), target.confidence)
    return NO_RESULT


def _detection(message: Any) -> Result:
    return Result(box_of(message), State.TRACKING, math.nan)


def _only_detection(message: Any) -> Result:
    if len(message.detections) > 1:
        raise ValueError(f"it has {len(message.detections)} detections, and ground truth must describe one target")
    return _detection(message.detections[0]) if message.detections else NO_RESULT


def _polygon(message: Any) -> Result:
    xs, ys = [point.x for point in message.polygon.points], [point.y for point in message.polygon.points]
    return Result(enclosing_box(xs, ys), State.TRACKING, math.nan) if xs else NO_RESULT


BOX_TYPES: dict[str, Callable[[Any], Result]] = {
    "visual_tracker/msg/TargetBoxArray": _primary_target,
    "vision_msgs/msg/Detection2DArray": _only_detection,
    "vision_msgs/msg/Detection2D": _detection,
    "geometry_msgs/msg/PolygonStamped": _polygon,
}
