"""How much of a target is covered: the share of its cells that no longer look as they used to.

As in SCM's occlusion map, covered cells are all but kept out of the template.
"""

from __future__ import annotations

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array

COVERED_BELOW = 0.4
"""Of a cell's usual match."""
STEADY_ABOVE = 0.45
"""A cell whose usual match is lower, such as a runner's legs, says nothing."""
CLEAR_RATE, COVERED_RATE = 0.08, 0.015


class OcclusionMap:
    """Works on looks shaped (channels, rows, columns)."""

    def __init__(self, look: Array) -> None:
        self._template = look.copy()
        self._usual = np.full(look.shape[1:], 0.6, np.float32)

    def update(self, look: Array, weight: float) -> float:
        """The covered share of `look`, which is then learnt with this weight."""
        template = self._template
        products = np.array([look * template, look * look, template * template]).sum(1)
        product, energy, template_energy = (cv2.blur(each, (3, 3)) for each in products)
        match = product / (np.sqrt(np.abs(energy * template_energy)) + 1e-6)
        covered = (match < COVERED_BELOW * self._usual) & (self._usual > STEADY_ABOVE)
        rate = np.where(covered, weight * COVERED_RATE, weight * CLEAR_RATE).astype(np.float32)
        template += rate * (look - template)
        self._usual += rate * (match - self._usual)
        return np.count_nonzero(covered) / covered.size
