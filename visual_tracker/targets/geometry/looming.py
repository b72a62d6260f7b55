"""How much a target has grown in the picture, from the optical flow of its corners.

A tracker's box can lag far behind an approach and still hold the target well enough. This measures the growth apart
from the box, which only says where to look. Each frame is compared with a key frame, so a still target does not drift.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.patches import cut, grey

PATCH_AREA = 9000
SHORTEST_SIDE, LONGEST_SIDE = 24, 360
"""Of the patch, in pixels."""

SURROUNDINGS = (1.5, 1.15)
"""The patch's window, over the box. Corners beside the box show which motion is the background's."""

CORNERS, CORNER_QUALITY, CORNER_SPACING = 80, 0.01, 6
FLOW = {"winSize": (11, 11), "maxLevel": 2, "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03)}

WEIGHT_ACROSS = ((0.4, 1.0, 1.3), (1.0, 0.0, -0.5))
WEIGHT_DOWN = ((-1.1, -0.8, 0.1, 0.6, 1.0), (0.0, 1.0, 1.0, 0.4, 0.0))
"""A corner's say, by half sides from the box's middle. Legs swing and fold, so the lower half has less."""

FEWEST_CORNERS = 5
OUTLIER = 1.4
"""Patch pixels from where the fit puts a corner."""

SPARE_GUESS = 1.2
"""Growth to try when the expected one fits badly: a slow camera sees this much of a brisk approach in one frame."""

GOOD_SUPPORT, KEPT_SUPPORT = 0.3, 0.6
KEY_GROWTH = 0.12
"""A key frame serves while a good share of its corners agree, and until the size has changed by this much."""

SAME_POSE_SUPPORT, SAME_POSE_SHAPE = 0.35, 0.05
"""An old key frame is recognised if this share agrees, and its width and height have grown alike to within this."""

FLATTER = 1.25
"""A box that has flattened this much holds another pose, even if corners down its middle fit the old one."""

RETRY_GROWTH = 0.04
LARGEST_STEP = 0.5
RIGIDITY = 50.0
"""Squared pixels of spread that hold width and height to one growth, where the corners say little of one of them."""

_PAIRS = np.random.default_rng(0).random((2, 96))


class Growth(NamedTuple):
    """Since the key frame. `across` and `down` are logarithms."""

    across: float
    down: float
    sink: float
    """How far it has gone down the picture, in its own heights, beyond what its growth explains."""
    error: float
    """The standard error of `across` and `down`."""


class _Fit(NamedTuple):
    support: float
    """The weighted share of the corners that agree."""
    window: Box
    growth: Growth


class KeyFrame:
    def __init__(self, image: Image, box: Box) -> None:
        self._box = box
        box = box.clipped(image.shape[1], image.shape[0])
        box = Box.around(*box.centre, max(box.width, 1.0), max(box.height, 1.0))
        window = box.grown(*SURROUNDINGS)
        zoom = math.sqrt(PATCH_AREA / window.area)
        width, height = (min(max(round(side * zoom), SHORTEST_SIDE), LONGEST_SIDE) for side in window[2:])
        self._size = width, height
        self._first_window = self._window = Box.around(*box.centre, width / zoom, height / zoom)
        self._patch = grey(cut(image, self._window, self._size))
        found = cv2.goodFeaturesToTrack(self._patch, CORNERS, CORNER_QUALITY, CORNER_SPACING)
        corners = np.empty((0, 2), np.float32) if found is None else found.reshape(-1, 2)
        pixels, margin = (corners + 0.5) / zoom + self._window[:2], 3 / zoom
        within = ((pixels > margin) & (pixels < np.subtract(image.shape[1::-1], margin))).all(axis=1)
        across, down = (2 * (pixels[within] - box.centre) / box[2:]).T
        weights = np.interp(abs(across), *WEIGHT_ACROSS)
        self._weights = np.where(weights > 0, weights * np.interp(down, *WEIGHT_DOWN), weights)
        self._corners = corners[within]
        self._first_support = 0.0
        self._flattening = 0.0
        """By how much more the width had grown than the height, at the last frame."""
        self.is_spent = False
        """The target has changed enough to need a new key frame."""

    def growth(self, image: Image, shift: Array, expected: float) -> Growth | None:
        """None if the corners agree on nothing. Since the last call, the box moved by `shift` pixels.

        `expected` is the likely growth since then, as a logarithm.
        """
        stayed = self._window.grown(math.exp(expected))
        moved, best = stayed.moved(*shift), None
        for window in (moved, moved.grown(SPARE_GUESS), stayed):
            fit = self._refined_fit(image, window, self._flattening)
            if fit and (not best or fit.support > best.support):
                best = fit
            if best and best.support > GOOD_SUPPORT:
                break
        if not best:
            return None
        self._window, self._first_support = best.window, self._first_support or best.support
        self._flattening = best.growth.across - best.growth.down
        has_faded = best.support < max(KEPT_SUPPORT * self._first_support, GOOD_SUPPORT)
        self.is_spent = has_faded or max(abs(best.growth.across), abs(best.growth.down)) > KEY_GROWTH
        return best.growth

    def recognise(self, image: Image, box: Box) -> Growth | None:
        """In a much later frame, whose box is about right. None unless the target has the same pose again."""
        scale = box.height / self._box.height
        if box.width > FLATTER * scale * self._box.width:
            return None
        x, y = np.subtract(self._first_window.centre, self._box.centre) * scale + box.centre
        fit = self._refined_fit(image, Box.around(x, y, *self._first_window[2:]).grown(scale))
        if fit and fit.support > SAME_POSE_SUPPORT and abs(fit.growth.across - fit.growth.down) < SAME_POSE_SHAPE:
            return fit.growth
        return None

    def _refined_fit(self, image: Image, window: Box, flattening: float = 0.0) -> _Fit | None:
        fit = self._fit(image, window, flattening)
        if fit and abs(math.log(fit.window.side / window.side)) > RETRY_GROWTH:
            return self._fit(image, fit.window, flattening) or fit  # Flow falls short between different scales.
        return fit

    def _fit(self, image: Image, window: Box, flattening: float) -> _Fit | None:
        if len(self._corners) < FEWEST_CORNERS:
            return None
        patch = grey(cut(image, window, self._size))
        corners, found, _ = cv2.calcOpticalFlowPyrLK(self._patch, patch, self._corners, None, **FLOW)  # type: ignore[call-overload]
        found, middle = found[:, 0] > 0, np.subtract(self._size, 1) / 2
        before, after = ((points[found] - middle) @ (1, 1j) for points in (self._corners, corners))
        weights = self._weights[found]
        # No similarity fits one who is crouching, and the few corners that one does fit would say that they are not.
        agreement = _consensus(before + flattening * before.real, after, weights)
        for _ in range(3):
            say = agreement * np.maximum(weights, 0)
            if np.count_nonzero(say > 0.1) < FEWEST_CORNERS:
                return None
            origin, destination = say @ before / say.sum(), say @ after / say.sum()
            start, end = before - origin, after - destination
            similarity = say @ (end * start.conj()) / (say @ abs(start) ** 2)
            if not abs(similarity - 1) < LARGEST_STEP:
                return None
            excess = end / similarity - start
            spreads = say @ start.real**2 + RIGIDITY, say @ start.imag**2 + RIGIDITY
            wider = say @ (excess.real * start.real) / spreads[0]
            taller = say @ (excess.imag * start.imag) / spreads[1]
            misses = abs(excess - wider * start.real - 1j * taller * start.imag)
            agreement = _agreement(misses)
        scale = abs(similarity) * window.side / self._first_window.side
        error = math.sqrt(say @ misses**2 / say.sum() / sum(spreads))
        shift = (destination - similarity * origin) * window.width / self._size[0]
        window = window.moved(shift.real, shift.imag).grown(abs(similarity))
        first_row, row = (each.centre[1] - image.shape[0] / 2 for each in (self._first_window, window))
        growth = Growth(
            math.log(scale) + wider, math.log(scale) + taller, (row - scale * first_row) / window.height, error
        )
        return _Fit(say.sum() / np.maximum(self._weights, 0).sum(), window, growth)


def _consensus(before: Array, after: Array, weights: Array) -> Array:
    """Each corner's agreement with the best of the similarities that pairs of them suggest. Points are complex."""
    inner = np.flatnonzero(weights > 0.2)
    if len(inner) < FEWEST_CORNERS:
        return np.zeros(len(weights))
    pairs = inner[(_PAIRS * len(inner)).astype(int)]
    first, second = pairs[:, pairs[0] != pairs[1], None]
    similarities = (after[first] - after[second]) / (before[first] - before[second])
    agreements = _agreement(abs(after - after[first] - similarities * (before - before[first])))
    return agreements[np.argmax(agreements @ weights)]


def _agreement(misses: Array) -> Array:
    """Tukey's biweight."""
    return np.maximum(1 - (misses / OUTLIER) ** 2, 0) ** 2
