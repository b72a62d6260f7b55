"""A target's depth from a depth image, where its box also holds holes and background. Doubt gives NaN."""

from __future__ import annotations

import math

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box

GRID = (np.arange(32) + 0.5) / 32
"""Where a box is sampled along each side, so that a large box costs no more than a small one."""

SATURATED = 65.535
"""Metres. The largest 16-bit value means too far, or no reading."""

MIN_VALID = 0.1
"""The share of a box that must have depth."""

NEAREST_SHARE = 0.1
"""The nearest surface that fills this share of the valid samples is the target. Fewer are speckle."""

THICKNESS = 0.03
"""Of one surface, relative to its depth. More would merge a target with a wall just behind it."""

FEW_HOLES = 0.05
"""A box with more of its area in solid holes may have the target in them."""

HOLLOW = 0.3
"""The share of solid holes down the box's middle, from which the target is likely one."""

CLEARLY_NEARER = 0.93
LEAST_FOREGROUND = 0.15
"""The share of the box's middle that a target fills, if it stands in front of what is beside the box."""

MIDDLE = np.s_[:, 8:24]

NEAR_EXPECTED = 0.45
"""Metres."""

JUMP = 1.15
"""A reading this much farther than the last may be of the background."""


def target_depth(depth: Array, box: Box, last: float = math.nan) -> float:
    """Metres along the optical axis. `depth` is in metres with NaN holes, and `box` is in its pixels.

    `last` is the target's previous depth, if it has had one.
    """
    inside = _samples(depth, box)
    nearest, holes = _nearest_surface(inside), _solid_holes(inside)
    has_jumped = nearest > JUMP * last
    if math.isnan(nearest) or (holes.mean() <= FEW_HOLES and not has_jumped):
        return nearest
    # A target that is too near, dark or shiny for the sensor leaves only the background to be measured, and so does
    # a box that has slid. Background is as far as what is beside it. Going row by row makes that true of the floor.
    left, right = (_samples(depth, box.grown(0.5, 1).moved(side * box.width, 0)) for side in (-0.75, 0.75))
    is_hollow = holes[MIDDLE].mean() > HOLLOW
    backdrop = (np.fmin if is_hollow else np.fmax)(_row_medians(left), _row_medians(right))
    foreground = inside < CLEARLY_NEARER * np.nan_to_num(backdrop, nan=np.inf)[:, None]
    if foreground[MIDDLE].mean() > LEAST_FOREGROUND:
        return math.nan if is_hollow and has_jumped else nearest
    if holes.mean() > FEW_HOLES:
        return math.nan
    beside = float(np.fmin(_nearest_surface(left), _nearest_surface(right)))
    return beside if last / JUMP < beside < last * JUMP else nearest


def depth_near(depth: Array, box: Box, expected: float) -> float:
    """The depth of a target that shows in its box past something nearer, at about the depth that is expected."""
    inside = _samples(depth, box)
    return _nearest_surface(np.where(np.abs(inside - expected) < NEAR_EXPECTED, inside, np.nan))


def _samples(depth: Array, box: Box) -> Array:
    box = box.clipped(depth.shape[1], depth.shape[0])
    if box.area < 1e-6:
        return np.full((len(GRID), len(GRID)), np.nan)
    rows, columns = (box.y + GRID * box.height).astype(int), (box.x + GRID * box.width).astype(int)
    samples = depth[rows[:, None], columns]
    return np.where(np.abs(samples - SATURATED) < 1e-4, np.nan, samples)


def _solid_holes(samples: Array) -> Array:
    """Which samples lie inside a hole. Scattered dropouts hide nothing."""
    return cv2.erode(np.isnan(samples).astype(np.uint8), np.ones((3, 3), np.uint8))


def _row_medians(samples: Array) -> Array:
    """NaN for a row with little but speckle."""
    counts = np.count_nonzero(~np.isnan(samples), axis=1)
    return np.where(counts > len(GRID) / 4, np.sort(samples, axis=1)[np.arange(len(samples)), counts // 2], np.nan)


def _nearest_surface(samples: Array) -> float:
    valid = np.sort(samples[~np.isnan(samples)]).astype(float)
    if len(valid) <= MIN_VALID * samples.size:
        return math.nan
    front = valid[int(NEAREST_SHARE * len(valid))]
    surface = valid[np.abs(valid - front) <= THICKNESS * front]
    return float(surface[(len(surface) - 1) // 2])
