"""SCM's sparse discriminative classifier, SDC (Zhong, Lu and Yang, CVPR 2012).

A lasso of the labels on the pixels selects those that tell the target from the background. On those pixels a
candidate is coded over all templates, and is the target if the positive ones explain it better than the negative ones.
"""

from __future__ import annotations

import numpy as np

from visual_tracker.appearance.sparse.lasso import Lasso
from visual_tracker.appearance.sparse.templates import GREY_PIXELS, templates
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.features.hue import tints
from visual_tracker.vision.rows import energies, standardised, unit_rows
from visual_tracker.vision.sampling import candidates

POSITIVES, RECENT_POSITIVES = 50, 20
"""The recent ones are replaced in turn; the others stay as they were in the first frame."""
NEGATIVES = 200
JITTER = 0.025
NEAREST, FARTHEST = 0.25, 1.3
SELECTION_PENALTY, SELECTION_STIFFNESS, SELECTION_STEPS = 0.001, 0.0003, 30
FEWEST_PIXELS, MOST_PIXELS = 32, 160
PENALTY, STIFFNESS, STEPS, ROUGH_STEPS = 0.05, 1.0, 10, 2
NOISE = 2.0
"""Grey levels."""
TINT_WEIGHT = 2.0
"""The norm of fully saturated colour, where the selected pixels have 1."""


class SparseClassifier:
    def __init__(self, image: Image, box: Box, random: np.random.Generator) -> None:
        self._random = random
        self._positives = templates(image, candidates.scatter(random, box, POSITIVES, JITTER * box.side))
        self._lessons = 0
        self.learn(image, box)

    def score(self, image: Image, boxes: Array) -> Array:
        """For boxes (n, 4), from about -1 on background to 1 on the target."""
        return self.margins(templates(image, boxes))

    def margins(self, pictures: Array, rough: bool = False) -> Array:
        """The background's squared residual less the target's. If `rough`, the lasso stops early."""
        signals, atoms = self._signals(pictures), self._lasso.atoms
        codes = self._lasso.codes(signals, ROUGH_STEPS if rough else STEPS)
        target, background = codes[:, :POSITIVES] @ atoms[:POSITIVES], codes[:, POSITIVES:] @ atoms[POSITIVES:]
        return energies(signals - background) - energies(signals - target)

    def learn(self, image: Image, box: Box) -> None:
        """Keep the target's present look, redraw the negatives around it, and select pixels anew."""
        backgrounds = candidates.background(self._random, box, NEGATIVES, NEAREST, FARTHEST)
        pictures = templates(image, np.vstack([box, backgrounds]))
        self._positives[-1 - self._lessons % RECENT_POSITIVES] = pictures[0]
        self._lessons += 1
        examples = np.vstack([self._positives, pictures[1:]])
        self.pixels = _telling_pixels(examples)
        self._lasso = Lasso(self._signals(examples), PENALTY, STIFFNESS)

    def _signals(self, pictures: Array) -> Array:
        colours = tints(pictures[:, GREY_PIXELS:])
        colours *= TINT_WEIGHT / colours.shape[1] ** 0.5
        return unit_rows(np.hstack([standardised(pictures.take(self.pixels, axis=1), NOISE), colours]), 0.01)


def _telling_pixels(examples: Array) -> Array:
    """Indices of the pixels that a sparse regression of the labels uses. The positives come first in `examples`."""
    labels = np.where(np.arange(len(examples)) < POSITIVES, 1, -1).astype(np.float32)
    lasso = Lasso(standardised(examples[:, :GREY_PIXELS], NOISE).T, SELECTION_PENALTY, SELECTION_STIFFNESS)
    weights = np.abs(lasso.codes(labels[None], SELECTION_STEPS)[0])
    return np.sort(candidates.best_of(weights, min(max(int(np.count_nonzero(weights)), FEWEST_PIXELS), MOST_PIXELS)))
