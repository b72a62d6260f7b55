"""The layout of a box's colours: a Lab histogram for each of a few stripes.

Gradients say that a box holds a person. Its layout says which, and survives a change of pose.
"""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array
from visual_tracker.vision.features.hog import CELL
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

GRID = (6, 3)
STRIPES = 6
MIDDLE = 0.18
"""Sigma, in box widths, of the weight that favours the middle column: a box's sides are mostly background."""
LIGHTNESS_BINS = 15 + 225 * np.linspace(0, 1, 6) ** 1.4
MAX_CHROMA = 32
CHROMA_BINS = np.array([-MAX_CHROMA, -16, -5, 0, 5, 16, MAX_CHROMA])
"""In OpenCV's 8-bit Lab. Clothes are mostly dark and faint, so the bins are closest together there."""


def _shares(values: Array, centres: Array) -> Array:
    """(values, centres): each value is shared between the two nearest centres."""
    return np.stack([np.interp(values, centres, one) for one in np.eye(len(centres))], -1).astype(np.float32)


_HEIGHT, _WIDTH = GRID[0] * CELL, GRID[1] * CELL
_LIGHTNESS = _shares(np.arange(256), LIGHTNESS_BINS)
_CHROMA = _shares(np.arange(-MAX_CHROMA, MAX_CHROMA + 1), CHROMA_BINS)
_HUES = np.kron(_CHROMA, _CHROMA)
_CHROMA_ROW = np.arange(256).clip(128 - MAX_CHROMA, 128 + MAX_CHROMA) - (128 - MAX_CHROMA)
_COLUMNS = np.exp(-0.5 * (((np.arange(_WIDTH) + 0.5) / _WIDTH - 0.5) / MIDDLE) ** 2).astype(np.float32)[:, None]
_ROWS = _shares((np.arange(_HEIGHT) + 0.5) / _HEIGHT * STRIPES - 0.5, np.arange(STRIPES)).T
_ROWS /= _ROWS.sum(1, keepdims=True) * _COLUMNS.sum() * STRIPES


def colour_layouts(scene: Scene, poses: Sequence[Pose]) -> Array:
    """A unit row for each pose: the square roots of its histograms, so that a cosine is Bhattacharyya's coefficient."""
    lab: Array = cv2.cvtColor(np.concatenate([scene.cut(pose, GRID) for pose in poses]), cv2.COLOR_BGR2Lab)
    hues = _HUES.take(len(_CHROMA) * _CHROMA_ROW.take(lab[..., 1]) + _CHROMA_ROW.take(lab[..., 2]), 0)
    by_row = (_LIGHTNESS.take(lab[..., 0], 0) * _COLUMNS).swapaxes(1, 2) @ hues
    return np.sqrt(_ROWS @ by_row.reshape(len(poses), _HEIGHT, -1)).reshape(len(poses), -1)
