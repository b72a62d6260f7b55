"""What a detector found in one frame."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from visual_tracker.trackers.context import MAX_COORDINATE
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import MIN_SIDE, Box


class Detections(NamedTuple):
    boxes: Array
    """(count, 5): x, y, width, height and score, best first."""
    classes: Array
    """A name for each box; empty where the detector gives none."""
    ranges: Array
    """Metres to each; NaN where the detector gives none."""

    @classmethod
    def usable(
        cls, boxes: Any, classes: Sequence[str] | Array | None = None, ranges: Sequence[float] | None = None
    ) -> Detections:
        """Without the rows that cannot be boxes. ValueError only if the arrays have the wrong shape."""
        rows = np.asarray(boxes, float)
        rows = rows if rows.size else np.empty((0, 5))
        if rows.shape[1:] != (5,) or (classes is not None and len(classes) != len(rows)):
            raise ValueError(
                f"detections are rows of x, y, width, height and score, with a class each or none; got {rows.shape}"
            )
        names = np.array([""] * len(rows) if classes is None else classes, object)
        metres = np.full(len(rows), np.nan) if ranges is None else np.array(ranges, float)
        is_box = np.asarray((abs(rows) < MAX_COORDINATE).all(1) & (rows[:, 2:4] >= MIN_SIDE).all(1))
        order = np.argsort(-rows[:, 4], kind="stable")
        return cls(rows, names, metres).only(order[is_box[order]])

    def only(self, rows: Array) -> Detections:
        return Detections(self.boxes[rows], self.classes[rows], self.ranges[rows])

    def within(self, image_width: float, image_height: float) -> Detections:
        """Those whose centre is in the image."""
        centres = self.boxes[:, :2] + self.boxes[:, 2:4] / 2
        return self.only(np.flatnonzero(((centres >= 0) & (centres <= (image_width, image_height))).all(1)))

    def mirrored(self, image_width: float) -> Detections:
        boxes = self.boxes.copy()
        boxes[:, 0] = image_width - boxes[:, 0] - boxes[:, 2]
        return self._replace(boxes=boxes)


def detections_in(message: Any) -> Detections:
    """Of a vision_msgs/Detection2DArray, with a row for each guess at a class."""
    rows, classes, ranges = [], [], []
    for detection in message.detections:
        box = box_of(detection)
        for result in detection.results:
            guess = getattr(result, "hypothesis", result)  # vision_msgs 3 moved it.
            position = result.pose.pose.position
            rows.append((*box, guess.score))
            classes.append(str(guess.class_id if guess is not result else guess.id))
            ranges.append(math.hypot(position.x, position.y, position.z) or math.nan)
    return Detections.usable(rows, classes, ranges)


def box_of(detection: Any) -> Box:
    centre = getattr(detection.bbox.center, "position", detection.bbox.center)  # vision_msgs 4 moved it.
    return Box.around(centre.x, centre.y, detection.bbox.size_x, detection.bbox.size_y)
