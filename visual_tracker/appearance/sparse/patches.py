"""SCM's sparse generative model, SGM (Zhong, Lu and Yang, CVPR 2012).

Overlapping patches are coded over a dictionary from the first frame, and their codes side by side are a histogram. A
patch that the dictionary cannot reconstruct is occluded, and counts in neither the candidate nor the template.

The dictionary reconstructs most natural textures, so the occlusion map also marks areas unlike the target's there.
"""

from __future__ import annotations

import cv2
import numpy as np

from visual_tracker.appearance.sparse.lasso import Lasso
from visual_tracker.appearance.sparse.templates import GREY_PIXELS, TEMPLATE_SIDE, templates
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.rows import energies, standardised, unit_rows

PATCH, STRIDE, ATOMS = 6, 2, 50
PATCH_ROWS = (TEMPLATE_SIDE - PATCH) // STRIDE + 1
PENALTY, STIFFNESS, STEPS = 0.1, 0.6, 10
NOISE = 3.0
"""Grey levels."""
OCCLUDED_RESIDUAL = 0.4
OCCLUDED_SCORE = 3e-5
"""For each occluded patch, so that a hidden target's likelihood is not zero."""
UNLIKE, NEIGHBOURHOOD, FLAT_ENERGY = 0.6, (5, 5), 0.1
"""A neighbourhood of patches is unlike the target's if their difference has this share of the energy of both."""
MOST_OCCLUDED = 0.8
"""Above this share nothing is learnt."""
FIRST_SHARE, LEARNING_RATE = 0.45, 0.25
TINY = 1e-6

_PIXELS = np.lib.stride_tricks.sliding_window_view(np.arange(GREY_PIXELS).reshape(TEMPLATE_SIDE, -1), (PATCH, PATCH))
_PIXELS = _PIXELS[::STRIDE, ::STRIDE]


class SparsePatchModel:
    def __init__(self, image: Image, box: Box, random: np.random.Generator) -> None:
        patches = _patches(templates(image, np.array([box])))
        self._lasso = Lasso(_dictionary(patches, random), PENALTY, STIFFNESS)
        self._first = self._template = self._coded(patches)[0]
        self._recent = self._first.copy()
        self._first_looks, self._looks = patches, patches.copy()

    def score(self, image: Image, boxes: Array) -> Array:
        """For boxes (n, 4), above 0 and up to about 1."""
        return self.similarities(templates(image, boxes))

    def similarities(self, pictures: Array) -> Array:
        """The intersection of each histogram with the template, both scaled to sum to 1 over the visible patches."""
        histograms, occluded = self._coded(_patches(pictures))
        histograms, occluded = histograms.reshape(len(pictures), -1, ATOMS), occluded.reshape(len(pictures), -1)
        template, visible = self._template, (~occluded).astype(np.float32)
        ones = np.ones(ATOMS, np.float32)  # a product sums short rows several times faster than sum() does
        histograms /= ((histograms @ ones * visible).sum(1) + TINY)[:, None, None]
        np.minimum(histograms, template / (visible @ template.sum(1) + TINY)[:, None, None], out=histograms)
        return (histograms @ ones * visible).sum(1) + OCCLUDED_SCORE * occluded.sum(1) + TINY

    def resemblances(self, pictures: Array, stride: int) -> Array:
        """Mean squared correlations of every `stride`th patch with the target's. They follow `similarities` closely."""
        patches = _patches(pictures, stride).reshape(len(pictures), -1, PATCH**2).swapaxes(0, 1)
        looks = np.stack([self._first_looks, self._looks], -1).reshape(PATCH_ROWS, PATCH_ROWS, PATCH**2, 2)
        correlations = patches @ looks[::stride, ::stride].reshape(-1, PATCH**2, 2)
        return np.square(correlations).mean(0) @ (FIRST_SHARE, 1 - FIRST_SHARE)

    def occlusion_map(self, image: Image, box: Box) -> Array:
        """Which of the box's patches, (PATCH_ROWS, PATCH_ROWS), are occluded."""
        patches = _patches(templates(image, np.array([box])))
        return self._map(patches, self._coded(patches)[1])

    def learn(self, image: Image, box: Box) -> None:
        """Move the template towards the box's visible patches, unless nearly all are occluded."""
        patches = _patches(templates(image, np.array([box])))
        histogram, occluded = self._coded(patches)
        if self._map(patches, occluded).mean() <= MOST_OCCLUDED:
            rates = LEARNING_RATE * ~occluded[:, None]
            self._recent += rates * (histogram - self._recent)
            self._looks += rates * (patches - self._looks)
            self._template = FIRST_SHARE * self._first + (1 - FIRST_SHARE) * self._recent

    def _coded(self, patches: Array) -> tuple[Array, Array]:
        """The absolute codes (n, ATOMS) of patches, and which of them the codes fail to reconstruct."""
        codes = self._lasso.codes(patches, STEPS)
        return np.abs(codes), energies(patches - codes @ self._lasso.atoms) >= OCCLUDED_RESIDUAL

    def _map(self, patches: Array, unreconstructed: Array) -> Array:
        excess = energies(patches - self._looks) - UNLIKE * (energies(patches) + energies(self._looks) + FLAT_ENERGY)
        return (cv2.blur(excess.reshape(PATCH_ROWS, -1), NEIGHBOURHOOD) > 0) | unreconstructed.reshape(PATCH_ROWS, -1)


def _patches(pictures: Array, stride: int = 1) -> Array:
    return standardised(pictures.take(_PIXELS[::stride, ::stride], axis=1).reshape(-1, PATCH**2), NOISE)


def _dictionary(patches: Array, random: np.random.Generator) -> Array:
    from sklearn.cluster import KMeans  # takes a second, which listing the settings should not cost

    distinct = patches + random.normal(0, 1e-3, patches.shape)  # a flat target has too few for k-means otherwise
    means = KMeans(ATOMS, n_init=1, init="random", max_iter=20, random_state=random.integers(2**31)).fit(distinct)
    return unit_rows(means.cluster_centers_, 0.0)
