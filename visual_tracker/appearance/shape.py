"""Follows a target's size, aspect ratio and angle, from descriptors taken a step to either side of each.

A running template is blurred, and so favours any box that holds more. Comparing both ways cancels that: new nudged
descriptors with the old plain one, and the new plain one with old descriptors nudged the opposite way.
"""

from __future__ import annotations

import numpy as np

from visual_tracker.appearance.descriptors import Describer, normalised
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.correlation.responses import taper
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

NUDGES = (0.08, 0.08, 0.2)
"""Growth, widening and turn, as in `Pose.reshaped`."""
SHAPE_GAINS = (0.8, 0.5, 0.8)
LEAST_CURVATURE = 0.04
"""Damps the step where the match is too flat to be trusted."""
SHAPE_RATE = 0.07
TAPER_POWER = 0.7
"""Higher gives the surroundings, which do not grow with the target, less say."""
ANCHOR, FULL_ANCHOR_AT = 0.45, 0.5
"""The first frame's weight, which holds back drift, and the match with it below which that weight fades."""
SHORTEST = 6.0
"""Pixels below which a side does not shrink."""


class ShapeModel:
    def __init__(self, scene: Scene, describer: Describer, pose: Pose, axes: int = 3) -> None:
        """It follows the first `axes` of growth, widening and turn."""
        self._scene, self._describer, self._axes = scene, describer, axes
        steps = np.diag(NUDGES)[:axes]
        self._nudges = np.vstack([np.zeros(3), -steps, steps]).tolist()
        self._weights = taper(describer.grid) ** TAPER_POWER
        self._first = self._describe(pose)
        self._recent = self._first.copy()
        self.rigidity = 1.0
        """The cosine between the last descriptor and the first."""

    def refit(self, pose: Pose, weight: float) -> Pose:
        """The pose, reshaped to match the template, which learns from this frame with `weight`."""
        described, axes = self._describe(pose), self._axes
        self.rigidity = float(described[0] @ self._first[0])
        anchor = ANCHOR * min(max(self.rigidity / FULL_ANCHOR_AT, 0.0), 1.0) ** 2
        templates = self._recent + anchor * self._first
        forward, backward = described @ templates[0] / (1 + anchor), templates @ described[0] / (1 + anchor)
        lower, higher = slice(1, 1 + axes), slice(1 + axes, None)
        down, up = (forward[lower] + backward[higher]) / 2, (forward[higher] + backward[lower]) / 2
        curvature = np.maximum(np.maximum(2 * forward[0] - down - up, abs(up - down) / 2), LEAST_CURVATURE)
        steps = (up - down) / (2 * curvature) * SHAPE_GAINS[:axes]
        refitted = pose.reshaped(*(steps * NUDGES[:axes]).tolist())
        # As they would have been in the refitted pose, or the template would take up part of every change.
        described += (steps / 2).astype(np.float32) @ (described[higher] - described[lower])
        self._recent += weight * SHAPE_RATE * (described - self._recent)
        old, new = pose.box[2:], refitted.box[2:]
        too_small = min(new) < min(*old, SHORTEST)
        too_large = max(new) > max(*old, self._scene.width, self._scene.height)
        return pose if too_small or too_large else refitted

    def _describe(self, pose: Pose) -> Array:
        maps = self._describer.maps(self._scene, [pose.reshaped(*nudge) for nudge in self._nudges])
        return normalised(maps, self._weights).reshape(len(maps), -1)
