"""Finds a target's box with NanoTrack (Chu, SiamTrackers), a small Siamese network.

It compares a window with the target's first picture. Each cell of the window answers with the odds that it is inside
the target, and with its distance from each of the target's four sides.
"""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np
from scipy.special import expit

from visual_tracker.appearance.network.weights import SEARCH_SIZE, STRIDE, TEMPLATE_SIZE, Weights
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.patches import in_colour

NEAR_MARGIN = 3
"""Cells on each side of the window that a look at a known place leaves out. That halves the backbone's work."""
LEAST_REACH = 0.5
"""Pixels of the window."""
SAMPLED_PIXELS = 64
"""Along a frame's side, for its mean colour."""


class Tuning(NamedTuple):
    middle_say: float
    """Of nearness to the window's middle, in the choice of a cell."""
    reshaping_cost: float
    size_rate: float


TUNINGS = {2: Tuning(0.49, 0.15, 0.385), 3: Tuning(0.455, 0.138, 0.348)}
"""The author's, by version."""


class Proposals(NamedTuple):
    """One from each cell of a window."""

    boxes: Array
    """(n, 4)."""
    log_odds: Array
    """That the cell is inside the target."""
    trust: Array
    """From 0 to 1: that chance, less for a shape unlike the expected one."""
    best: int
    """By trust, and by nearness to the expected place."""

    @property
    def box(self) -> Box:
        return Box(*self.boxes[self.best].tolist())


class NanoTrack:
    def __init__(self, weights: Weights, image: Image, box: Box) -> None:
        self._weights, self.tuning = weights, TUNINGS[weights.version]
        step = max(max(image.shape) // SAMPLED_PIXELS, 1)
        self._border = cv2.mean(np.ascontiguousarray(image[::step, ::step]))
        self._template = self._features(image, box, TEMPLATE_SIZE)

    def propose(self, image: Image, expected: Box, *, wide: bool = True) -> Proposals:
        """Boxes around the expected one: within about two of its sides if `wide`, or else within one."""
        margin = 0 if wide else NEAR_MARGIN
        window = self._features(image, expected, SEARCH_SIZE - 2 * STRIDE * margin)
        if margin:  # The head takes one size only.
            window = np.pad(window, ((0, 0), (0, 0), (margin, margin), (margin, margin)), "reflect")
        log_odds, reaches = self._weights.compare(self._template, window)
        cells, scale = len(log_odds), _context_side(*expected[2:]) / TEMPLATE_SIZE
        inner = slice(margin, cells - margin)
        log_odds = log_odds[inner, inner]
        left, top, right, bottom = scale * np.clip(np.nan_to_num(reaches[:, inner, inner]), LEAST_REACH, SEARCH_SIZE)

        width, height = left + right, top + bottom
        growth = _context_side(width, height) / (scale * TEMPLATE_SIZE)
        widening = width / height * expected.height / expected.width
        reshaping = np.maximum(growth, 1 / growth) * np.maximum(widening, 1 / widening) - 1
        trust = expit(log_odds) * np.exp(-self.tuning.reshaping_cost * reshaping)
        nearness, say = np.hanning(cells)[inner], self.tuning.middle_say
        best = int(((1 - say) * trust + say * np.outer(nearness, nearness)).argmax())

        offsets, (x, y) = scale * STRIDE * (np.arange(cells)[inner] - cells // 2), expected.centre
        boxes = np.stack([x + offsets - left, y + offsets[:, None] - top, width, height], -1)
        return Proposals(boxes.reshape(-1, 4), log_odds.ravel(), trust.ravel(), best)

    def _features(self, image: Image, box: Box, size: int) -> Array:
        """Sampled as in training: with no smoothing, and with the mean colour beyond the frame."""
        scale = float(_context_side(box.width, box.height)) / TEMPLATE_SIZE
        x, y = (middle - 0.5 - scale * (size - 1) / 2 for middle in box.centre)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        to_image = np.array([[scale, 0, x], [0, scale, y]])
        patch = cv2.warpAffine(image, to_image, (size, size), flags=flags, borderValue=self._border)
        return self._weights.features(in_colour(patch))


def _context_side(width: Array | float, height: Array | float) -> Array:
    """Of the square that a template shows."""
    margin = (width + height) / 2
    return np.sqrt((width + margin) * (height + margin))
