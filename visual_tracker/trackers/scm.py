"""The sparsity-based collaborative model (Zhong, Lu and Yang, CVPR 2012)."""

from __future__ import annotations

import dataclasses
import math

from visual_tracker.appearance.collaborative import CollaborativeModel
from visual_tracker.trackers.particles import ParticleSettings, ParticleTracker
from visual_tracker.trackers.settings import setting
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box

JUMP_COST = 0.15
"""Log likelihood lost for each target size moved."""


@dataclasses.dataclass(frozen=True)
class ScmSettings(ParticleSettings):
    discriminative: bool = setting(True, "Score with the classifier, SDC.")
    generative: bool = setting(True, "Score with the model of patches, SGM.")
    cascade: bool = setting(True, "Rule most candidates out cheaply. Off scores all in full, many times slower.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.discriminative or self.generative):
            raise ValueError("discriminative or generative must be true; got both false")


class ScmTracker(ParticleTracker[ScmSettings]):
    settings_type = ScmSettings
    trusted_share = 0.62

    def _build_models(self, image: Image, window: Box) -> None:
        settings = self.settings
        self._model = CollaborativeModel(image, window, self._random, settings.discriminative, settings.generative)

    def _find(self, image: Image) -> tuple[Box, float]:
        search, model, third = self._particles, self._model, self.settings.particles // 3
        wide = model.screen(image, search.wide_round(2 * third))
        close = search.close_round(wide.boxes, wide.rough_scores - JUMP_COST * search.distances(wide.boxes), third)
        both = wide.joined(model.screen(image, close))
        window, score = model.best(both, -JUMP_COST * search.distances(both.boxes), self.settings.cascade)
        self._image = image
        return window, math.exp(score)

    def _learn(self, image: Image, window: Box) -> None:
        self._model.learn(image, window)
