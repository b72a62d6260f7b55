"""Random candidate boxes, as rows of x, y, width, height."""

from __future__ import annotations

import numpy as np

from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box, overlap

SAME_PEAK_OVERLAP = 0.5


def centres(boxes: Array) -> Array:
    return boxes[..., :2] + boxes[..., 2:4] / 2


def boxes_around(points: Array, sizes: Array) -> Array:
    """Boxes (n, 4) centred on points (n, 2), with one size or one each."""
    boxes = np.empty((len(points), 4))
    boxes[:, :2], boxes[:, 2:] = points - sizes / 2, sizes
    return boxes


def scatter(
    random: np.random.Generator,
    parents: Box | Array,
    count: int,
    shift: float | Array,
    scale: float = 0.0,
    aspect: float = 0.0,
) -> Array:
    """`count` Gaussian variations of the parents (..., 4) in turn, the first of which are the parents themselves.

    The sigmas are `shift` in pixels, one or (count, 1), and `scale` and `aspect` as fractions of the size.
    """
    parents = np.reshape(parents, (-1, 4))
    noise = random.standard_normal((count, 4))
    noise[: len(parents)] = 0
    boxes = parents[np.arange(count) % len(parents)]
    growth = np.exp(scale * noise[:, 2:3] + aspect * noise[:, 3:] * (-0.5, 0.5))
    return boxes_around(centres(boxes) + shift * noise[:, :2], boxes[:, 2:] * growth)


def background(random: np.random.Generator, box: Box, count: int, nearest: float, farthest: float) -> Array:
    """Boxes of this size, `nearest` to `farthest` box sizes away along at least one axis, and denser nearby."""
    angles = random.uniform(0, 2 * np.pi, count)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    directions /= np.abs(directions).max(1, keepdims=True)
    size = np.array(box[2:])
    return boxes_around(box.centre + directions * random.uniform(nearest, farthest, (count, 1)) * size, size)


def misfits(random: np.random.Generator, box: Box, count: int, least: float, most: float) -> Array:
    """Boxes on the target that are too large or too small, in turn, by a factor from `least` to `most`."""
    factors = random.uniform(least, most, (count, 1)) ** np.resize([1, -1], (count, 1))
    size = np.array(box[2:])
    return boxes_around(box.centre + random.normal(0, 0.05, (count, 2)) * size, factors * size)


def best_of(scores: Array, count: int) -> Array:
    """Indices of the highest scores, best first. Ties go to the earlier, so a blank frame moves nothing."""
    return np.argsort(-scores, kind="stable")[:count]


def posterior_mean(boxes: Array, scores: Array, temperature: float) -> Box:
    """The mean of the particles around the best, weighted by exp(score / temperature). Two peaks are never blended."""
    best = scores.argmax()
    weights = np.exp((scores - scores[best]) / temperature) * (overlap(boxes, boxes[best]) > SAME_PEAK_OVERLAP)
    return Box(*map(float, weights @ boxes / weights.sum()))
