"""SCM's product of its two models (Zhong, Lu and Yang, CVPR 2012), and a cascade that finds its best box cheaply.

All boxes get a sketch of both scores, the best of those the classifier's full score, and only the last few the
generative model's, which takes a lasso for every patch.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from visual_tracker.appearance.sparse.classifier import SparseClassifier
from visual_tracker.appearance.sparse.patches import SparsePatchModel
from visual_tracker.appearance.sparse.templates import templates
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.sampling import candidates

MARGIN_SCALE = 3.2
"""The classifier's confidence is exp(margin / MARGIN_SCALE)."""
LEAST_SIMILARITY = 0.3
"""Added to every similarity. Among poor matches their ratios are noise, which would outvote the classifier."""
RESEMBLANCE_SLOPE = 1.45
"""The rise of the logarithm of that sum with a patch resemblance, fitted on footage."""
SEMIFINALISTS, FINALISTS = 56, 12
SKETCH_STRIDE = 3


class Sketches(NamedTuple):
    boxes: Array
    pictures: Array
    scores: Array

    def joined(self, other: Sketches) -> Sketches:
        return Sketches(*map(np.concatenate, zip(self, other, strict=True)))


class CollaborativeModel:
    def __init__(
        self, image: Image, box: Box, random: np.random.Generator, discriminative: bool = True, generative: bool = True
    ) -> None:
        """A model that is switched off adds nothing to the scores. `patches` gives its occlusion map regardless."""
        self.patches = SparsePatchModel(image, box, random)
        self._classifier = SparseClassifier(image, box, random) if discriminative else None
        self._generative = generative

    def score(self, image: Image, boxes: Array) -> Array:
        """The logarithm of the product, for boxes (n, 4)."""
        pictures = templates(image, boxes)
        return self._confidences(pictures) + self._similarities(pictures)

    def sketch(self, image: Image, boxes: Array) -> Sketches:
        """Cheap scores that differ between boxes much as the full ones do."""
        pictures = templates(image, boxes)
        scores = self._confidences(pictures, rough=True) + self._resemblances(pictures, SKETCH_STRIDE)
        return Sketches(boxes, pictures, scores)

    def best(self, sketches: Sketches, log_priors: Array, cascade: bool = True) -> tuple[Box, float]:
        """The box whose score plus prior is highest, and its score. Without the cascade, all are scored in full."""
        boxes, pictures, guesses = sketches
        left = candidates.best_of(guesses + log_priors, SEMIFINALISTS) if cascade else np.arange(len(boxes))
        scores = self._confidences(pictures[left])
        if cascade:
            kept = candidates.best_of(scores + self._resemblances(pictures[left], 1) + log_priors[left], FINALISTS)
            left, scores = left[kept], scores[kept]
        scores = scores + self._similarities(pictures[left])
        winner = (scores + log_priors[left]).argmax()
        return Box(*map(float, boxes[left[winner]])), float(scores[winner])

    def learn(self, image: Image, box: Box) -> None:
        self.patches.learn(image, box)
        if self._classifier:
            self._classifier.learn(image, box)

    def _confidences(self, pictures: Array, rough: bool = False) -> Array:
        if not self._classifier:
            return np.zeros(len(pictures))
        return self._classifier.margins(pictures, rough) / MARGIN_SCALE

    def _similarities(self, pictures: Array) -> Array:
        if not self._generative:
            return np.zeros(len(pictures))
        return np.log(self.patches.similarities(pictures) + LEAST_SIMILARITY)

    def _resemblances(self, pictures: Array, stride: int) -> Array:
        if not self._generative:
            return np.zeros(len(pictures))
        return RESEMBLANCE_SLOPE * self.patches.resemblances(pictures, stride)
