"""Centre-symmetric local binary patterns (Heikkilä et al., 2009): four bits that compare opposite neighbours."""

from __future__ import annotations

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array, Image

PATTERNS = 16
MARGIN = 2
"""Grey levels by which a neighbour must be brighter, so that noise on a flat surface sets no bit."""


def binary_patterns(grey: Image) -> Array:
    """Each pixel's pattern, uint8 below PATTERNS. The border is replicated."""
    height, width = grey.shape
    padded = cv2.copyMakeBorder(grey, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    patterns = np.zeros_like(grey)
    for bit, (row, column) in enumerate([(0, 0), (0, 1), (0, 2), (1, 2)]):
        neighbour = padded[row : row + height, column : column + width]
        opposite = padded[2 - row : 2 - row + height, 2 - column : 2 - column + width]
        patterns |= (cv2.subtract(neighbour, opposite) > MARGIN) * np.uint8(1 << bit)
    return patterns
