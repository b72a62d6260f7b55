"""Follows a target's size, aspect ratio and angle, from portraits taken a step to either side of each.

A running template is blurred, and so favours any box that holds more. Comparing both ways cancels that: new nudged
portraits with the old plain one, and the new plain one with old portraits nudged the opposite way.
"""

from __future__ import annotations

import numpy as np

from visual_tracker.appearance.looks import centred, unit
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.correlation import taper
from visual_tracker.vision.poses import Pose

NUDGES = (0.08, 0.08, 0.15)
"""Growth, widening and turn, as in `Pose.reshaped`."""
SHAPE_GAINS = (1.0, 0.8, 1.0)
LEAST_CURVATURE = 0.04
"""Damps the step where the match is too flat to be trusted."""
SHAPE_RATE = 0.09
ANCHOR = 0.2
"""The first frame's weight, which holds back drift."""


def nudged(pose: Pose) -> list[Pose]:
    """The pose, then three nudged down, then the same three nudged up."""
    return [pose, *(pose.reshaped(*step) for sign in (-1, 1) for step in (sign * np.diag(NUDGES)).tolist())]


class ShapeModel:
    """Works on the portraits of `nudged` poses."""

    def __init__(self, portraits: Array) -> None:
        self._weights = np.sqrt(taper(portraits.shape[2:]))
        self._first = self.describe(portraits)
        self._recent = self._first.copy()

    def describe(self, portraits: Array) -> Array:
        return unit(centred(portraits) * self._weights).reshape(len(portraits), -1)

    def correction(self, described: Array) -> list[float]:
        """The arguments for `Pose.reshaped` that bring the plain portrait toward the template."""
        templates = (self._recent + ANCHOR * self._first) / (1 + ANCHOR)
        forward, backward = described @ templates[0], templates @ described[0]
        down, up = (forward[1:4] + backward[4:]) / 2, (forward[4:] + backward[1:4]) / 2
        curvature = np.maximum(np.maximum(2 * forward[0] - down - up, abs(up - down) / 2), LEAST_CURVATURE)
        return ((up - down) / (2 * curvature) * NUDGES * SHAPE_GAINS).tolist()

    def learn(self, described: Array, weight: float) -> None:
        self._recent += weight * SHAPE_RATE * (described - self._recent)
