"""The feature maps that correlation filters see."""

from __future__ import annotations

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.hog import CELL
from visual_tracker.vision.patches import cut

OPPONENT = np.array([[1, 1, 1], [0, -6, 6], [6, -3, -3]], np.float32) / 3
"""BGR to brightness, red against green and blue against yellow; the last two are boosted, being fainter."""
DARKNESS = 20.0
"""Grey levels added to the brightness that tones are divided by, so that noise in the dark stays small."""


def cut_cells(image: Image, window: Box, grid: tuple[int, int], angle: float = 0.0) -> Image:
    """The window as a patch of `grid` (rows, columns) HOG cells."""
    return cut(image, window, (grid[1] * CELL, grid[0] * CELL), angle)


def tones(patch: Image) -> Array:
    """Each cell's brightness and two opponent colours, relative to the patch's mean: (3, rows, columns)."""
    cells = patch
    for _ in range(2):  # halving has a fast path that quartering lacks
        cells = cv2.resize(cells, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    if cells.ndim == 2:
        cells = cv2.cvtColor(cells, cv2.COLOR_GRAY2BGR)
    opponent = OPPONENT @ cells.reshape(-1, 3).T.astype(np.float32)
    mean = opponent.mean(1, keepdims=True)
    return np.tanh((opponent - mean) / (mean[0] + DARKNESS)).reshape(3, *cells.shape[:2])
