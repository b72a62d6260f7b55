"""A target's depth from a depth image, where its box also holds holes and background. Doubt gives NaN."""

from __future__ import annotations

import math

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box

GRID = (np.arange(32) + 0.5) / 32
"""Where a box is sampled along each side, so that a large box costs no more than a small one."""

MIN_VALID = 0.1
"""The share of a box that must have depth."""

NEAREST_SHARE = 0.1
"""The nearest surface that fills this share of the valid samples is the target. Fewer are speckle."""

THICKNESS = 0.03
"""Of one surface, relative to its depth. More would merge a target with a wall just behind it."""

EXTRA_HOLES = 0.05
"""A box with this much more of its area in solid holes than its surroundings may have the target in those holes."""

CLEARLY_NEARER = 0.9


def target_depth(depth: Array, box: Box) -> float:
    """Metres along the optical axis. `depth` is in metres with NaN holes, and `box` is in its pixels."""
    inside = _samples(depth, box)
    nearest = _nearest_surface(inside)
    if (holes := _solid_holes(inside)) <= EXTRA_HOLES:
        return nearest
    # A target that is too near, dark or shiny for the sensor leaves only the background to be measured.
    # That is looked for beside the box, not above and below, so that the floor is no nearer there than in the box.
    beside = np.vstack([_samples(depth, box.grown(0.5, 1).moved(side * box.width, 0)) for side in (-0.75, 0.75)])
    is_in_front = nearest < CLEARLY_NEARER * _nearest_surface(beside)
    return nearest if is_in_front or holes - _solid_holes(beside) <= EXTRA_HOLES else math.nan


def _samples(depth: Array, box: Box) -> Array:
    box = box.clipped(depth.shape[1], depth.shape[0])
    if box.area < 1e-6:
        return np.empty((0, len(GRID)))
    rows, columns = (box.y + GRID * box.height).astype(int), (box.x + GRID * box.width).astype(int)
    return depth[rows[:, None], columns]


def _solid_holes(samples: Array) -> float:
    """The share of the samples that lie inside a hole. Scattered dropouts hide nothing."""
    if not samples.size:
        return 0.0
    return float(cv2.erode(np.isnan(samples).astype(np.uint8), np.ones((3, 3), np.uint8)).mean())


def _nearest_surface(samples: Array) -> float:
    valid = np.sort(samples[~np.isnan(samples)]).astype(float)
    if len(valid) <= MIN_VALID * samples.size:
        return math.nan
    front = valid[int(NEAREST_SHARE * len(valid))]
    surface = valid[np.abs(valid - front) <= THICKNESS * front]
    return float(surface[(len(surface) - 1) // 2])
