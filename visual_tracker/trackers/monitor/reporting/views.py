"""How well three nested views around a target match their past: RCFMSV's views, on a few grey pixels.

What covers the target spoils the small view first; what happens to the camera spoils all three.
"""

from __future__ import annotations

import math

import numpy as np

from visual_tracker.vision.arrays import Array
from visual_tracker.vision.patches import grey
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

VIEW_SIZES = (1.5, 2.5, 3.5)
"""In target sizes."""
VIEW_RATE, MEAN_RATE = 0.15, 0.05
RELIT_GAIN, SAME_STRUCTURE = 1.6, 0.8
_GRID, _PIXELS = (7, 7), 28

_extent = np.maximum.outer(*[abs(2 * np.arange(_PIXELS) + 1 - _PIXELS)] * 2).ravel() / _PIXELS * VIEW_SIZES[-1]
_inside = _extent[:, None] < VIEW_SIZES
_AVERAGES = _inside / _inside.sum(0)


class Views:
    def __init__(self, scene: Scene, pose: Pose) -> None:
        self._past = _sample(scene, pose)
        self._mean_match = np.full(len(VIEW_SIZES), 0.85)

    def update(self, scene: Scene, pose: Pose, weight: float) -> tuple[tuple[float, float, float], bool]:
        """Each view's correlation over its usual one, and whether the small view is the same but for its light.

        The views are then learnt with this weight.
        """
        now, past = _sample(scene, pose), self._past
        mean, past_mean, square, past_square, product = np.array([now, past, now**2, past**2, now * past]) @ _AVERAGES
        match = (product - mean * past_mean + 1) / np.sqrt((square - mean**2 + 1) * (past_square - past_mean**2 + 1))
        small, medium, large = (np.maximum(match, 0) / np.maximum(self._mean_match, 0.2)).tolist()
        past += weight * VIEW_RATE * (now - past)
        self._mean_match += weight * MEAN_RATE * (match - self._mean_match)
        gain = abs(math.log((mean[0] + 5) / (past_mean[0] + 5)))
        return (small, medium, large), small > SAME_STRUCTURE and gain > math.log(RELIT_GAIN)


def _sample(scene: Scene, pose: Pose) -> Array:
    return grey(scene.cut(pose.reshaped(math.log(VIEW_SIZES[-1])), _GRID)).ravel().astype(float)
