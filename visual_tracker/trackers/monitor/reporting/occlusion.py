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
    """Works on descriptors shaped (channels, rows, columns)."""

    def __init__(self, descriptor: Array) -> None:
        self._template = descriptor.copy()
        self._mean_match = np.full(descriptor.shape[1:], FIRST_MATCH, np.float32)
        self._deviation = np.full_like(self._mean_match, FIRST_DEVIATION)
        self._updates = 0

    def update(self, descriptor: Array, weight: float, at_most: float) -> float:
        """The covered share of `descriptor`, which is then learnt with `weight`. Past `at_most` it has changed."""
        template = self._template
        products = np.array([descriptor * template, descriptor * descriptor, template * template]).sum(1)
        product, energy, template_energy = (cv2.blur(each, (3, 3)) for each in products)
        match = product / (np.sqrt(np.abs(energy * template_energy)) + 1e-6)
        covered = self._mean_match - match > np.maximum(LEAST_DROP, DEVIATIONS * self._deviation)
        share = min(float(covered.mean()), at_most)
        covered &= share < at_most
        self._updates += 1
        clear_rate = max(CLEAR_RATE, 1 / (self._updates + 2))
        rate = np.where(covered, weight * COVERED_RATE, weight * clear_rate).astype(np.float32)
        template += rate * (descriptor - template)
        self._mean_match += rate * (match - self._mean_match)
        self._deviation += rate * (
            np.minimum(abs(match - self._mean_match), 2 * self._deviation + 0.01) - self._deviation
        )
        return share
