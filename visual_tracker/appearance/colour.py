"""Which colours are the target's and not its surroundings' (Bertinetto et al., CVPR 2016).

Colour says little about the exact place, but it survives blur, turning and changes of shape. Histograms are in YCrCb
and smoothed most along brightness, so that shading does not make a colour another.
"""

from __future__ import annotations

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box

LEVELS = 16
BRIGHTNESS_BLUR, CHROMA_BLUR = 0.8, 0.4
"""Sigmas, in levels."""
MAX_CHROMA, CHROMA_GAMMA = 90, 0.6
"""Real colours are mostly faint, so the levels are closest together near grey."""
INTERIOR = 0.65
"""The ellipse that counts as the target, in box sizes."""
CORE = 0.65
"""The part of a box whose colours are averaged."""


def _bin_table() -> Array:
    values = np.arange(256)
    chroma = (values - 128) / MAX_CHROMA
    level = np.clip(np.round(LEVELS / 2 * (1 + np.sign(chroma) * abs(chroma) ** CHROMA_GAMMA)), 0, LEVELS - 1)
    return np.stack([values * LEVELS // 256 * LEVELS**2, level * LEVELS, level], -1)[None].astype(np.uint16)


def _blur_matrix(sigma: float) -> Array:
    weights = np.exp(-0.5 * (np.subtract.outer(np.arange(LEVELS), np.arange(LEVELS)) / sigma) ** 2)
    weights[weights < 1e-3] = 0  # denormal numbers are slow
    return (weights / weights.sum(0)).astype(np.float32)


_BINS, _SUM = _bin_table(), np.ones((1, 3), np.float32)
_ALONG_BRIGHTNESS, _ALONG_CHROMA = _blur_matrix(BRIGHTNESS_BLUR), _blur_matrix(CHROMA_BLUR)


def colour_bins(patch: Image) -> Array:
    """Each BGR pixel's histogram bin."""
    return cv2.transform(cv2.LUT(cv2.cvtColor(patch, cv2.COLOR_BGR2YCrCb), _BINS), _SUM).astype(np.intp)


class ColourModel:
    """Works on `colour_bins` of a patch, with boxes in that patch's pixels."""

    def __init__(self, bins: Array, box: Box) -> None:
        self._target: Array = np.zeros(LEVELS**3, np.float32)
        self._around: Array = np.zeros(LEVELS**3, np.float32)
        self.learn(bins, box, 1.0)

    def learn(self, bins: Array, box: Box, rate: float) -> None:
        left, top, right, bottom = (max(round(edge), 0) for edge in (*box[:2], box.x + box.width, box.y + box.height))
        outside = np.ones(bins.shape, bool)
        outside[top:bottom, left:right] = False
        self._target = cv2.addWeighted(self._target, 1 - rate, histogram(_interior(bins, box)), rate, 1e-12).ravel()
        self._around = cv2.addWeighted(self._around, 1 - rate, histogram(bins[outside]), rate, 1e-12).ravel()
        self._chance = self._target / (self._target + self._around + 1e-4)
        self._distinctive = np.sqrt(self._target) * self._chance / (float(self._target @ self._chance) + 1e-6)

    def foreground(self, bins: Array, width: float, height: float) -> Array:
        """For a box of this size around each pixel's top left corner, the mean chance that a pixel is the target's."""
        across, down = (2 * max(round(CORE * length / 2), 1) for length in (width, height))
        return cv2.blur(self._chance.take(bins), (across, down))

    def likeness(self, bins: Array, box: Box) -> float:
        """About 0 to 1: Bhattacharyya's coefficient with the target's colours, where those are distinctive."""
        return float(np.sqrt(histogram(_interior(bins, box))) @ self._distinctive)


def _interior(bins: Array, box: Box) -> Array:
    mask = np.zeros(bins.shape, np.uint8)
    x, y = box.centre
    cv2.ellipse(mask, ((x - 0.5, y - 0.5), (box.width * INTERIOR, box.height * INTERIOR), 0), (1,), cv2.FILLED)
    return bins[mask.view(bool)]


def histogram(bins: Array, weights: Array | None = None) -> Array:
    """The smoothed share of each colour among `colour_bins`."""
    counts = np.bincount(bins.ravel(), None if weights is None else weights.ravel(), LEVELS**3).astype(np.float32)
    shares = counts / max(float(counts.sum()), 1.0)
    shares = (_ALONG_BRIGHTNESS @ shares.reshape(LEVELS, -1)).reshape(-1, LEVELS) @ _ALONG_CHROMA.T
    return (_ALONG_CHROMA @ shares.reshape(LEVELS, LEVELS, LEVELS)).ravel()
