"""Between vision_msgs' Detection2DArray and our boxes. Both count pixels from the first pixel's corner."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from visual_tracker.msg import TargetBox, TargetBoxArray
from visual_tracker.ros.common.selection_settings import BridgeSettings
from visual_tracker.targets.detections.boxes import detections_in
from visual_tracker.vision.boxes import Box


class Candidate(NamedTuple):
    score: float
    class_id: str
    box: Box


def chosen_candidate(message: Detection2DArray, settings: BridgeSettings, size: tuple[int, int]) -> Candidate | None:
    """Among the usable boxes of the wanted class in an image of this width and height."""
    found = detections_in(message).within(*size)
    found = found.only(
        (found.boxes[:, 4] >= settings.min_score) & ((found.classes == settings.class_id) | (not settings.class_id))
    )
    if not len(found.boxes):
        return None
    corners, sides, scores = found.boxes[:, :2], found.boxes[:, 2:4], found.boxes[:, 4]
    costs = {
        "best": -scores,
        "central": np.linalg.norm(corners + (sides - size) / 2, axis=1),
        # Area, because the image cuts the height of everybody who is near.
        "nearest": found.ranges if np.isfinite(found.ranges).all() else -sides.prod(1),
    }
    row = int(costs[settings.choose].argmin())
    return Candidate(float(scores[row]), found.classes[row], Box(*found.boxes[row, :4].tolist()))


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
