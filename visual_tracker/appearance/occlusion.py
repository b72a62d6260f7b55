"""How much of a target is covered: the share of its cells that no longer look as they used to.

As in SCM's occlusion map, covered cells are all but kept out of the template.
"""

from __future__ import annotations

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array

LEAST_DROP, DEVIATIONS = 0.25, 3.0
"""A cell is covered when its match falls by this much, and by this many of its usual deviations: a runner's legs
always change, so they say nothing."""
CLEAR_RATE, COVERED_RATE = 0.04, 0.008
FIRST_MATCH, FIRST_DEVIATION = 0.7, 0.2


class OcclusionMap:
    """Works on looks shaped (channels, rows, columns)."""

    def __init__(self, look: Array) -> None:
        self._template = look.copy()
        self._usual = np.full(look.shape[1:], FIRST_MATCH, np.float32)
        self._deviation = np.full_like(self._usual, FIRST_DEVIATION)
        self._lessons = 0

    def update(self, look: Array, weight: float, at_most: float) -> float:
        """The covered share of `look`, which is then learnt with `weight`. More than `at_most` is a new look."""
        template = self._template
        products = np.array([look * template, look * look, template * template]).sum(1)
        product, energy, template_energy = (cv2.blur(each, (3, 3)) for each in products)
        match = product / (np.sqrt(np.abs(energy * template_energy)) + 1e-6)
        covered = self._usual - match > np.maximum(LEAST_DROP, DEVIATIONS * self._deviation)
        share = min(float(covered.mean()), at_most)
        covered &= share < at_most
        self._lessons += 1
        clear_rate = max(CLEAR_RATE, 1 / (self._lessons + 2))
        rate = np.where(covered, weight * COVERED_RATE, weight * clear_rate).astype(np.float32)
        template += rate * (look - template)
        self._usual += rate * (match - self._usual)
        self._deviation += rate * (np.minimum(abs(match - self._usual), 2 * self._deviation + 0.01) - self._deviation)
        return share
