"""The feature maps that correlation filters see."""

from __future__ import annotations

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.correlation.responses import taper
from visual_tracker.vision.features.hog import CELL, CHANNELS, hog
from visual_tracker.vision.patches import cut, grey, in_colour
from visual_tracker.vision.poses import Pose

OPPONENT = np.array([[1, 1, 1], [0, -6, 6], [6, -3, -3]], np.float32) / 3
"""BGR to brightness, red against green and blue against yellow; the last two are boosted, being fainter."""
DARKNESS = 20.0
"""Grey levels added to the brightness that tones are divided by, so that noise in the dark stays small."""
TONE_WEIGHT = 0.8


def cut_cells(image: Image, window: Pose, grid: tuple[int, int]) -> Image:
    """The window as a BGR patch of `grid` (rows, columns) HOG cells."""
    return in_colour(cut(image, window.box, (grid[1] * CELL, grid[0] * CELL), window.angle))


def halved(patch: Image) -> Image:
    return cv2.resize(patch, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def tones(patches: Array) -> Array:
    """Each cell's brightness and two opponent colours, relative to its patch's mean.

    BGR patches (..., height, width, 3) give (..., 3, rows, columns).
    """
    *batch, height, width, _ = patches.shape
    cells = halved(halved(patches.reshape(-1, width, 3)))  # halving has a fast path that quartering lacks
    opponent = OPPONENT @ cells.reshape(-1, height * width // CELL**2, 3).swapaxes(1, 2).astype(np.float32)
    mean = opponent.mean(2, keepdims=True)
    return np.tanh((opponent - mean) / (mean[:, :1] + DARKNESS)).reshape(*batch, 3, height // CELL, width // CELL)


def principal_axes(cells: Array, kept: int, weights: Array | float = 1.0) -> Array:
    """The `kept` directions, as rows, in which a map (channels, rows, columns) varies most."""
    centred = ((cells - cells.mean((1, 2), keepdims=True)) * weights).reshape(len(cells), -1)
    return np.ascontiguousarray(np.linalg.eigh(centred @ centred.T)[1][:, -kept:].T, np.float32)


class CompactFeatures:
    """HOG, cut down to the directions in which it varies most around one target, and tones."""

    def __init__(self, patch: Image, kept: int = 10) -> None:
        cells = hog(grey(patch))
        self._basis = principal_axes(cells, kept, taper(cells.shape[1:]))

    def __call__(self, patch: Image) -> Array:
        """A BGR patch as (channels, rows, columns), each channel with a mean near 0."""
        cells = hog(grey(patch))
        projected = self._basis @ cells.reshape(CHANNELS, -1)
        projected -= projected.mean(1, keepdims=True)
        return np.concatenate([projected.reshape(-1, *cells.shape[1:]), TONE_WEIGHT * tones(patch)])
