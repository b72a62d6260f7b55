"""The superpixel tracker's fine step (Kim et al., Information Sciences 480, 2019).

A box is a grid of hue, intensity and LBP histograms. Its score is a linear SVM's belief that it is the target, times
the histograms' Bhattacharyya similarity to the target's.
"""

from __future__ import annotations

import numpy as np
from scipy import special

from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.features.histograms import IntegralHistogram
from visual_tracker.vision.features.hue import hue_bins, intensity_bins
from visual_tracker.vision.features.lbp import PATTERNS, binary_patterns
from visual_tracker.vision.patches import grey
from visual_tracker.vision.sampling import candidates
from visual_tracker.vision.sampling.sheets import sheet_of

SIDE, GRID = 32, 4
HUE_BINS, INTENSITY_BINS = 9, 6
TEXTURE_WEIGHT = 2.0
COST = 300.0
"""The SVM's C, for each class as a whole."""
TEMPLATE_RATE = 0.1
FIRST_POSITIVES, NEW_POSITIVES, KEPT_POSITIVES = 8, 3, 60
BACKGROUNDS, MISFITS, KEPT_NEGATIVES = 50, 10, 120
JITTER = 0.03
NEAREST, FARTHEST = 0.4, 1.2
MISFIT_FACTORS = (1.4, 1.8)
RIVAL_OVERLAP = 0.3
NO_RIVALS = np.empty((0, 4))


class HistogramSvmModel:
    def __init__(self, image: Image, box: Box, random: np.random.Generator, rivals: Array = NO_RIVALS) -> None:
        self._random = random
        self._first = _features(image, candidates.scatter(random, box, FIRST_POSITIVES, JITTER * box.side))
        self._template = self._first[0].copy()
        self._positives = self._negatives = self._first[:0]
        self.learn(image, box, rivals)

    def score(self, image: Image, boxes: Array) -> Array:
        """Scores of boxes (n, 4), from 0 to 1."""
        features = _features(image, boxes)
        return (features @ self._template) * special.expit(features @ self._weights + self._bias)

    def learn(self, image: Image, box: Box, rivals: Array = NO_RIVALS) -> None:
        """Learn the target in `box`. Those of the `rivals` (n, 4) that miss it are hard examples of background."""
        boxes = [
            candidates.scatter(self._random, box, NEW_POSITIVES, JITTER * box.side),
            candidates.background(self._random, box, BACKGROUNDS, NEAREST, FARTHEST),
            candidates.misfits(self._random, box, MISFITS, *MISFIT_FACTORS),
            rivals[overlap(rivals, box) < RIVAL_OVERLAP],
        ]
        fresh, negatives = np.split(_features(image, np.vstack(boxes)), [NEW_POSITIVES])
        self._template += TEMPLATE_RATE * (fresh[0] - self._template)
        positives, negatives = np.vstack([fresh, self._positives]), np.vstack([negatives, self._negatives])
        self._weights, self._bias = _linear_svm(np.vstack([self._first, positives]), negatives)
        self._positives = self._random.permutation(positives)[:KEPT_POSITIVES]
        self._negatives = negatives[candidates.best_of(negatives @ self._weights, KEPT_NEGATIVES)]


def _linear_svm(positives: Array, negatives: Array) -> tuple[Array, float]:
    from sklearn.svm import LinearSVC  # takes a second, which listing the settings should not cost

    examples, counts = np.vstack([positives, negatives]), np.array([len(positives), len(negatives)])
    mean = examples.mean(0)
    svm = LinearSVC(C=COST, dual=False, tol=0.01)  # the dual solver draws on a global random generator
    svm.fit(examples - mean, np.repeat([1, 0], counts), np.repeat(1 / counts, counts))
    return svm.coef_[0].astype(np.float32), float(svm.intercept_[0] - mean @ svm.coef_[0])


def _features(image: Image, boxes: Array) -> Array:
    """Square roots of the histograms, so that the rows have unit norm and a dot product is Bhattacharyya's."""
    sheet, placed = sheet_of(image, boxes, SIDE)
    intensity = grey(sheet)
    labels = [
        binary_patterns(intensity),
        intensity_bins(intensity, INTENSITY_BINS) + np.uint8(PATTERNS),
        hue_bins(sheet, HUE_BINS, 1) + np.uint8(PATTERNS + INTENSITY_BINS),
    ]
    counts = IntegralHistogram(np.stack(labels), PATTERNS + INTENSITY_BINS + HUE_BINS + 1).counts(placed, GRID)
    counts[..., :PATTERNS] *= TEXTURE_WEIGHT
    counts = counts.reshape(len(boxes), -1)
    counts /= counts.sum(1, keepdims=True)
    return np.sqrt(counts, out=counts)
