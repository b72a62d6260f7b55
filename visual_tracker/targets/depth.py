"""A target's depth from a depth image, where its box also holds holes and background. Doubt gives NaN."""

from __future__ import annotations

import math

import numpy as np

from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box

GRID = (np.arange(32) + 0.5) / 32
"""Where a box is sampled along each side, so that a large box costs no more than a small one."""

MIN_VALID = 0.1
"""The share of a box that must have depth."""

NEAREST_SHARE = 0.1
"""The nearest surface that fills this share of the valid samples is the target. Fewer are speckle."""

THICKNESS = 0.1
"""Of one surface, relative to its depth."""

EXTRA_HOLES = 0.15
"""A box with this much more of its area in holes than its surroundings may have the target in those holes."""


def target_depth(depth: Array, box: Box) -> float:
    """Metres along the optical axis. `depth` is in metres with NaN holes, and `box` is in its pixels."""
    inside = _samples(depth, box)
    nearest = _nearest_surface(inside)
    # Beside, not above and below, so that the floor is no nearer there than in the box.
    beside = np.concatenate([_samples(depth, box.grown(0.5, 1).moved(side * box.width, 0)) for side in (-0.75, 0.75)])
    # A target that is too near, dark or shiny for the sensor leaves only the background to be measured.
    if _holes(inside) - _holes(beside) > EXTRA_HOLES and not nearest * (1 + THICKNESS) < _nearest_surface(beside):
        return math.nan
    return nearest


def _samples(depth: Array, box: Box) -> Array:
    box = box.clipped(depth.shape[1], depth.shape[0])
    if not box.area:
        return np.empty(0)
    rows, columns = (box.y + GRID * box.height).astype(int), (box.x + GRID * box.width).astype(int)
    return depth[rows[:, None], columns].ravel()


def _holes(samples: Array) -> float:
    return np.count_nonzero(np.isnan(samples)) / max(len(samples), 1)


def _nearest_surface(samples: Array) -> float:
    valid = np.sort(samples[~np.isnan(samples)])
    if len(valid) <= MIN_VALID * len(samples):
        return math.nan
    front = valid[int(NEAREST_SHARE * len(valid))]
    surface = valid[(valid >= front * (1 - THICKNESS)) & (valid <= front * (1 + THICKNESS))]
    return float(surface[(len(surface) - 1) // 2])
