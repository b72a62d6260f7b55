"""Coarse-to-fine search with superpixels (Kim et al., Information Sciences 480, 2019).

Hue picks the superpixels of a large region that may be the target. An SVM and a histogram template then score samples
inside them, beside particles around the last box.
"""

from __future__ import annotations

import dataclasses

import numpy as np

from visual_tracker.appearance.histogram_svm import HistogramSvmModel
from visual_tracker.appearance.hue_proposals import HueModel
from visual_tracker.trackers.particles.base import ParticleSettings, ParticleTracker
from visual_tracker.trackers.settings import setting
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.sampling import candidates

JUMP_COST = 0.12
"""Score lost for each target size moved."""
LEAP = 1.0
"""Target sizes. Only a trusted candidate draws the box farther than this."""
TEMPERATURE = 0.015
SAMPLES_PER_SUPERPIXEL = 20
RIVALS = 30
"""The coarse step's best samples, of which those off the target are learnt as background."""


@dataclasses.dataclass(frozen=True)
class SuperpixelSettings(ParticleSettings):
    superpixels: int = setting(6, "Superpixels that the coarse step keeps; 0 samples only near the last box.", (0, 50))
    region: float = setting(5.0, "The coarse step's region, in target sizes; the whole frame in doubt.", (2.0, 50.0))


class SuperpixelTracker(ParticleTracker[SuperpixelSettings]):
    settings_type = SuperpixelSettings
    trusted_share = 0.75

    def _build_models(self, image: Image, window: Box) -> None:
        self._coarse = HueModel(image, window)
        self._rivals = self._proposals(image, whole_frame=True)
        self._fine = HistogramSvmModel(image, window, self._random, self._rivals)

    def _find(self, image: Image) -> tuple[Box, float]:
        search, half = self._particles, self.settings.particles // 2
        proposals = self._proposals(image, whole_frame=search.doubtful_frames > 0)
        wide = np.vstack([search.wide_round(half), proposals])
        scores = self._fine.score(image, wide)
        self._rivals = proposals[candidates.best_of(scores[half:], RIVALS)]

        close = search.close_round(wide, scores - JUMP_COST * search.distances(wide), half)
        scores = self._fine.score(image, close)
        posterior = scores - JUMP_COST * search.distances(close)
        best = posterior.argmax()
        if search.distances(close)[best] > LEAP and not search.trusts(scores[best], self.trusted_share):
            return search.window, 0.0
        return candidates.posterior_mean(close, posterior, TEMPERATURE), float(scores[best])

    def _learn(self, image: Image, window: Box) -> None:
        self._coarse.learn(image, window)
        self._fine.learn(image, window, self._rivals)

    def _proposals(self, image: Image, whole_frame: bool) -> Array:
        if not self.settings.superpixels:
            return np.empty((0, 4))
        window, (height, width) = self._particles.window, image.shape[:2]
        reach = max(self.settings.region * window.side, *window.grown(2)[2:])
        region = Box(0, 0, width, height) if whole_frame else Box.around(*window.centre, reach, reach)
        size, kept = np.array(window[2:]), self.settings.superpixels
        points = self._coarse.propose(
            image, region.clipped(width, height), size, kept, SAMPLES_PER_SUPERPIXEL, self._random
        )
        return candidates.boxes_around(points, size)
