"""What surrounded the target a moment ago.

A tracker that drifts onto a pole or a passer-by learns it and soon feels sure again. What gives the drift away is that
the thing now in the box was already in the picture, beside the target.
"""

from __future__ import annotations

import collections

import cv2

from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box

KEPT_WINDOWS = 4
CHANCE_MATCH, SURE_MATCH = 0.6, 0.85
BESIDE = 0.45
"""Box sizes from the target's old place, beyond which a match is with something else."""


class Backdrop:
    """Works on grey windows in which the target always has the same size."""

    def __init__(self, window: Image, target: Box) -> None:
        self._past = collections.deque([(window, target)], KEPT_WINDOWS)

    def keep(self, window: Image, target: Box) -> None:
        self._past.append((window, target))

    def drift(self, window: Image, box: Box) -> float:
        """By how much the box's content correlates better with the old surroundings than with the old target."""
        old_window, old_target = self._past[0]
        width, height = max(round(box.width), 2), max(round(box.height), 2)
        content = cv2.getRectSubPix(window, (width, height), (box.centre[0] - 0.5, box.centre[1] - 0.5))
        matches = cv2.matchTemplate(old_window, content, cv2.TM_CCOEFF_NORMED)
        left, top = old_target.x - BESIDE * width, old_target.y - BESIDE * height
        rows = slice(max(round(top), 0), max(round(top + 2 * BESIDE * height) + 1, 0))
        columns = slice(max(round(left), 0), max(round(left + 2 * BESIDE * width) + 1, 0))
        same = float(matches[rows, columns].max(initial=0.0))
        matches[rows, columns] = 0
        other = float(matches.max())
        return max(other - same, 0.0) * min(max((other - CHANCE_MATCH) / (SURE_MATCH - CHANCE_MATCH), 0.0), 1.0)
