"""SCM's sparse generative model, SGM (Zhong, Lu and Yang, CVPR 2012).

Overlapping patches are coded over a dictionary from the first frame, and their codes side by side are a histogram. A
patch that the dictionary cannot reconstruct is occluded, and counts in neither the candidate nor the template.
"""

from __future__ import annotations

import numpy as np

from visual_tracker.appearance.templates import GREY_PIXELS, TEMPLATE_SIDE, templates
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.lasso import Lasso
from visual_tracker.vision.rows import energies, standardised, unit_rows

PATCH, STRIDE, ATOMS = 6, 2, 50
PATCH_ROWS = (TEMPLATE_SIDE - PATCH) // STRIDE + 1
PENALTY, STIFFNESS, STEPS = 0.1, 0.6, 10
ROUGH_STEPS, ROUGH_STRIDE = 3, 3
"""A rough similarity reads every third patch each way."""
NOISE = 3.0
"""Grey levels."""
OCCLUDED_RESIDUAL = 0.4
OCCLUDED_SCORE = 3e-5
"""For each occluded patch, so that a hidden target's likelihood is not zero."""
MOST_OCCLUDED = 0.8
"""Above this share nothing is learnt."""
FIRST_SHARE, LEARNING_RATE = 0.3, 0.25
TINY = 1e-6

_PIXELS = np.lib.stride_tricks.sliding_window_view(np.arange(GREY_PIXELS).reshape(TEMPLATE_SIDE, -1), (PATCH, PATCH))
_PIXELS = _PIXELS[::STRIDE, ::STRIDE].reshape(-1, PATCH**2)
_ALL = np.arange(PATCH_ROWS**2)
_FEW = _ALL.reshape(PATCH_ROWS, -1)[::ROUGH_STRIDE, ::ROUGH_STRIDE].ravel()


class SparsePatchModel:
    def __init__(self, image: Image, box: Box, random: np.random.Generator) -> None:
        picture = templates(image, np.array([box]))
        self._lasso = Lasso(_dictionary(_patches(picture, _ALL), random), PENALTY, STIFFNESS)
        self._first = self._template = self._histograms(picture)[0][0]
        self._recent = self._first.copy()

    def score(self, image: Image, boxes: Array) -> Array:
        """For boxes (n, 4), above 0 and up to about 1."""
        return self.similarities(templates(image, boxes))

    def similarities(self, pictures: Array, rough: bool = False) -> Array:
        """The intersection of each histogram with the template, both scaled to sum to 1 over the visible patches."""
        histograms, occluded = self._histograms(pictures, rough)
        template, visible = self._template[_FEW if rough else _ALL], (~occluded).astype(np.float32)
        ones = np.ones(ATOMS, np.float32)  # a product sums short rows several times faster than sum() does
        histograms /= ((histograms @ ones * visible).sum(1) + TINY)[:, None, None]
        np.minimum(histograms, template / (visible @ template.sum(1) + TINY)[:, None, None], out=histograms)
        return (histograms @ ones * visible).sum(1) + OCCLUDED_SCORE * occluded.sum(1) + TINY

    def occlusion_map(self, image: Image, box: Box) -> Array:
        """Which of the box's patches, (PATCH_ROWS, PATCH_ROWS), are occluded."""
        return self._histograms(templates(image, np.array([box])))[1].reshape(PATCH_ROWS, PATCH_ROWS)

    def learn(self, image: Image, box: Box) -> None:
        (histogram,), (occluded,) = self._histograms(templates(image, np.array([box])))
        if occluded.mean() <= MOST_OCCLUDED:
            self._recent[~occluded] += LEARNING_RATE * (histogram - self._recent)[~occluded]
            self._template = FIRST_SHARE * self._first + (1 - FIRST_SHARE) * self._recent

    def _histograms(self, pictures: Array, rough: bool = False) -> tuple[Array, Array]:
        """Absolute codes (n, patches, ATOMS), and which patches (n, patches) are occluded."""
        patches = _patches(pictures, _FEW if rough else _ALL)
        codes = self._lasso.codes(patches, ROUGH_STEPS if rough else STEPS)
        occluded = energies(patches - codes @ self._lasso.atoms) >= OCCLUDED_RESIDUAL
        return np.abs(codes).reshape(len(pictures), -1, ATOMS), occluded.reshape(len(pictures), -1)


def _patches(pictures: Array, which: Array) -> Array:
    return standardised(pictures.take(_PIXELS[which], axis=1).reshape(-1, PATCH**2), NOISE)


def _dictionary(patches: Array, random: np.random.Generator) -> Array:
    from sklearn.cluster import KMeans  # takes a second, which listing the settings should not cost

    distinct = patches + random.normal(0, 1e-3, patches.shape)  # a flat target has too few for k-means otherwise
    means = KMeans(ATOMS, n_init=1, init="random", max_iter=20, random_state=random.integers(2**31)).fit(distinct)
    return unit_rows(means.cluster_centers_, 0.0)
