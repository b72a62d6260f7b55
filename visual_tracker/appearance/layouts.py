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
from visual_tracker.vision.rows import unit_rows
from visual_tracker.vision.scene import Scene

GRID, CONTEXT = (6, 4), 2.0
"""Cells, and the box widths that they span."""
STRIPES = 6
MIDDLE, WAIST = 0.26, 0.35
"""Sigmas, in box sizes, of the weights that favour the middle column and row: a box's rim is mostly background."""
BESIDE_FROM, BESIDE_SAY = 0.6, 3.0
"""Box widths from the middle. A colour as common there as in the box keeps 1 / (1 + BESIDE_SAY) of its share."""
POWER = 0.4
"""Below 1, so that a small patch of a rare colour counts."""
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
_ACROSS = abs((np.arange(_WIDTH) + 0.5) / _WIDTH - 0.5) * CONTEXT
_COLUMNS = np.stack([np.exp(-0.5 * (_ACROSS / MIDDLE) ** 2) * (_ACROSS < 0.5), _ACROSS > BESIDE_FROM], 1)
_COLUMNS = (_COLUMNS / _COLUMNS.sum(0) * (1, BESIDE_SAY)).astype(np.float32)[:, :, None]
_ROWS = _shares((np.arange(_HEIGHT) + 0.5) / _HEIGHT * STRIPES - 0.5, np.arange(STRIPES)).T
_ROWS *= np.exp(-0.5 * (((np.arange(STRIPES)[:, None] + 0.5) / STRIPES - 0.5) / WAIST) ** 2) / _ROWS.sum(1)[:, None]


def colour_layouts(scene: Scene, poses: Sequence[Pose]) -> Array:
    """A unit row for each pose. Colours that are also beside a stripe are probably background, and count for less."""
    patches = np.concatenate([scene.cut(pose.grown(CONTEXT, 1), GRID) for pose in poses])
    lab: Array = cv2.cvtColor(patches, cv2.COLOR_BGR2Lab)
    hues = _HUES.take(len(_CHROMA) * _CHROMA_ROW.take(lab[..., 1]) + _CHROMA_ROW.take(lab[..., 2]), 0)
    lightness = (_LIGHTNESS.take(lab[..., 0], 0)[:, :, None] * _COLUMNS).reshape(len(lab), _WIDTH, -1)
    stripes = _ROWS @ (lightness.swapaxes(1, 2) @ hues).reshape(len(poses), _HEIGHT, -1)
    inside, beside = np.split(stripes, 2, axis=2)
    return unit_rows((inside * inside / (inside + beside + 1e-6)).reshape(len(poses), -1) ** POWER, 1e-9)
