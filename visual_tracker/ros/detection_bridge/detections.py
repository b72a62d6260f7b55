"""Between vision_msgs' Detection2DArray and our boxes. Both count pixels from the first pixel's corner."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import NamedTuple

from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from visual_tracker.msg import TargetBox, TargetBoxArray
from visual_tracker.vision.boxes import Box, as_box

_MAX_COORDINATE = 1e6
"""Pixels. Beyond float32's range, a request could not even be sent."""


class Candidate(NamedTuple):
    score: float
    class_id: str
    box: Box


def best_candidate(detections: Detection2DArray, class_id: str, min_score: float) -> Candidate | None:
    """The highest score among the usable boxes of a class; of any class if it is empty."""
    candidates = []
    for detection in detections.detections:
        centre = detection.bbox.center.position
        with contextlib.suppress(ValueError):
            box = as_box(Box.around(centre.x, centre.y, detection.bbox.size_x, detection.bbox.size_y))
            candidates += [
                Candidate(guess.score, guess.class_id, box)
                for guess in (result.hypothesis for result in detection.results)
                if class_id in ("", guess.class_id)
                and guess.score >= min_score
                and max(map(abs, box)) < _MAX_COORDINATE
            ]
    return max(candidates, default=None)


def as_detections(boxes: TargetBoxArray, classes: Mapping[int, str]) -> Detection2DArray:
    """The targets that are seen; a lost target's box is only a guess. `classes` are by target id."""
    message = Detection2DArray(header=boxes.header)
    for target in boxes.targets:
        if target.state == TargetBox.LOST:
            continue
        result = ObjectHypothesisWithPose()
        result.hypothesis.class_id, result.hypothesis.score = classes.get(target.id, ""), target.confidence
        result.pose.pose.position = target.position
        detection = Detection2D(header=boxes.header, id=str(target.id), results=[result])
        centre = detection.bbox.center.position
        centre.x, centre.y = Box(target.x, target.y, target.width, target.height).centre
        detection.bbox.size_x, detection.bbox.size_y = target.width, target.height
        message.detections.append(detection)
    return message
