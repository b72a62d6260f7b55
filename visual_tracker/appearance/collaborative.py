"""SCM's product of its two models (Zhong, Lu and Yang, CVPR 2012), and a cascade that finds its best box cheaply."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from visual_tracker.appearance.sparse_classifier import SparseClassifier
from visual_tracker.appearance.sparse_patches import SparsePatchModel
from visual_tracker.appearance.templates import templates
from visual_tracker.vision import candidates
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box

MARGIN_SCALE = 2.0
"""The classifier's confidence is exp(margin / MARGIN_SCALE)."""
SEMIFINALISTS, FINALISTS = 30, 6


class Screened(NamedTuple):
    boxes: Array
    pictures: Array
    rough_scores: Array

    def joined(self, other: Screened) -> Screened:
        return Screened(*map(np.concatenate, zip(self, other, strict=True)))


class CollaborativeModel:
    def __init__(
        self, image: Image, box: Box, random: np.random.Generator, discriminative: bool = True, generative: bool = True
    ) -> None:
        self._classifier = SparseClassifier(image, box, random) if discriminative else None
        self.patches = SparsePatchModel(image, box, random)
        self._generative = generative

    def score(self, image: Image, boxes: Array) -> Array:
        """The logarithm of the product, for boxes (n, 4)."""
        pictures = templates(image, boxes)
        return self._confidences(pictures) + self._similarities(pictures)

    def screen(self, image: Image, boxes: Array) -> Screened:
        """The cascade's first stage: the classifier with ridge codes in place of sparse ones."""
        pictures = templates(image, boxes)
        rough = self._confidences if self._classifier else self._similarities
        return Screened(boxes, pictures, rough(pictures, rough=True))

    def best(self, screened: Screened, log_priors: Array, cascade: bool = True) -> tuple[Box, float]:
        """The box whose score plus prior is highest, and its score. Without the cascade, all are scored in full."""
        boxes, pictures, rough_scores = screened
        left = candidates.best_of(rough_scores + log_priors, SEMIFINALISTS) if cascade else np.arange(len(boxes))
        scores = self._confidences(pictures[left])
        if cascade:
            guesses = scores + self._similarities(pictures[left], rough=True) + log_priors[left]
            kept = candidates.best_of(guesses, FINALISTS)
            left, scores = left[kept], scores[kept]
        scores = scores + self._similarities(pictures[left])
        winner = (scores + log_priors[left]).argmax()
        return Box(*map(float, boxes[left[winner]])), float(scores[winner])

    def learn(self, image: Image, box: Box) -> None:
        self.patches.learn(image, box)
        if self._classifier:
            self._classifier.learn(image, box)

    def _confidences(self, pictures: Array, rough: bool = False) -> Array:
        return self._classifier.margins(pictures, rough) / MARGIN_SCALE if self._classifier else np.zeros(len(pictures))

    def _similarities(self, pictures: Array, rough: bool = False) -> Array:
        return np.log(self.patches.similarities(pictures, rough)) if self._generative else np.zeros(len(pictures))
