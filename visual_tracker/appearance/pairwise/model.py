"""PMLT's appearance model: a pairwise extreme learning machine on a coarse grid of gradients and colour."""

from __future__ import annotations

import cv2
import numpy as np

from visual_tracker.appearance.pairwise.elm import PairwiseElm
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.features.hog import hog
from visual_tracker.vision.features.hue import tints
from visual_tracker.vision.features.maps import principal_axes
from visual_tracker.vision.patches import cut_many, grey
from visual_tracker.vision.rows import unit_rows
from visual_tracker.vision.sampling import candidates
from visual_tracker.vision.sampling.sheets import BLOCK, colour_blocks, sheet_of

SIDE, GRID = 32, 5
GRADIENT_CHANNELS, CHANNELS = 13, 16
"""HOG's principal components on the first frame; with brightness and two of colour."""
CHANNELS_AT_ONCE = 4
"""The most that OpenCV resamples in one call."""
BRIGHTNESS_WEIGHT, TINT_WEIGHT = 0.5, 0.4
BLUR = 0.7
"""Cells. It lets a target deform."""
RIDGE = 0.3
TARGET_SAMPLES, BACKGROUND_SAMPLES, PAST_SAMPLES = 16, 120, 64
JITTER = 0.02
NEAREST, FARTHEST = 0.25, 1.3
FIRST_LESSONS = 3
LEAST_SPAN = 0.1
"""Of the outputs for target and background, which on a blank frame are the same."""


class PairwiseModel:
    def __init__(
        self, image: Image, box: Box, random: np.random.Generator, nodes: int, target_pairs: float, memory: float
    ) -> None:
        """See `PairwiseElm` for the last three."""
        self._random = random
        cells = hog(grey(sheet_of(image, np.array([box.grown(2)]), 2 * SIDE)[0]), BLOCK)
        self._projection = principal_axes(cells.astype(float), GRADIENT_CHANNELS).T.copy()
        self._elm = PairwiseElm(random, GRID * GRID * CHANNELS, nodes, RIDGE, target_pairs, memory)
        self._past = self._hidden(image, self._target_samples(box))
        self._seen = len(self._past)
        for _ in range(FIRST_LESSONS):
            self.learn(image, box)

    def score(self, image: Image, boxes: Array) -> Array:
        """Scores of boxes (n, 4): about 0 on background and 1 on the target's past looks."""
        return (self._hidden(image, boxes) @ self._elm.output_weights - self._floor) / self._span

    def learn(self, image: Image, box: Box) -> None:
        backgrounds = candidates.background(self._random, box, BACKGROUND_SAMPLES, NEAREST, FARTHEST)
        hidden = self._hidden(image, np.vstack([self._target_samples(box), backgrounds]))
        target, background = np.split(hidden, [TARGET_SAMPLES])
        self._elm.learn(target, background, self._past)
        self._remember(target[0])
        self._floor = float(background.mean(0) @ self._elm.output_weights)
        self._span = max(float(self._past.mean(0) @ self._elm.output_weights) - self._floor, LEAST_SPAN)

    def _target_samples(self, box: Box) -> Array:
        return candidates.scatter(self._random, box, TARGET_SAMPLES, JITTER * box.side)

    def _remember(self, look: Array) -> None:
        """Reservoir sampling: every past look is as likely to be held, in bounded memory."""
        self._seen += 1
        if len(self._past) < PAST_SAMPLES:
            self._past = np.vstack([self._past, look])
        elif (slot := self._random.integers(self._seen)) < PAST_SAMPLES:
            self._past[slot] = look

    def _hidden(self, image: Image, boxes: Array) -> Array:
        sheet, placed = sheet_of(image, boxes, SIDE)
        colours = colour_blocks(sheet)
        maps: list[Array] = [
            np.tensordot(hog(grey(sheet), BLOCK), self._projection, (0, 0)),
            BRIGHTNESS_WEIGHT * (colours[..., 0].astype(np.float32) / 128 - 1),
            TINT_WEIGHT * tints(colours[..., 1:]),
        ]
        blurred = cv2.GaussianBlur(np.dstack(maps), (3, 3), BLUR)
        groups = np.split(blurred, CHANNELS // CHANNELS_AT_ONCE, axis=2)
        features = np.hstack([cut_many(group.copy(), placed / BLOCK, (GRID, GRID)) for group in groups])
        return self._elm.hidden(unit_rows(features.reshape(len(boxes), -1), 0.01))
