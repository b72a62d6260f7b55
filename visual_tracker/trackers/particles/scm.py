"""The sparsity-based collaborative model (Zhong, Lu and Yang, CVPR 2012).

Of the candidates, the one wins for which the product of a sparse classifier and a sparse model of patches is highest.
"""

from __future__ import annotations

import dataclasses
import math

from visual_tracker.appearance.sparse.collaborative import CollaborativeModel
from visual_tracker.trackers.particles.base import ParticleSettings, ParticleTracker
from visual_tracker.trackers.result import Result, State
from visual_tracker.trackers.settings import setting
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box

JUMP_COST = 0.15
"""Log likelihood lost for each target size moved."""


@dataclasses.dataclass(frozen=True)
class ScmSettings(ParticleSettings):
    particles: int = setting(210, "Candidates in each frame. More is steadier and slower.", (30, 3000))
    discriminative: bool = setting(True, "Score with the classifier, SDC.")
    generative: bool = setting(True, "Score with the model of patches, SGM.")
    cascade: bool = setting(True, "Rule most candidates out cheaply. Off scores all in full, many times slower.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.discriminative or self.generative):
            raise ValueError("discriminative or generative must be true; got both false")


class ScmTracker(ParticleTracker[ScmSettings]):
    settings_type = ScmSettings
    trusted_share = 0.7

    def _build_models(self, image: Image, window: Box) -> None:
        settings = self.settings
        self._model = CollaborativeModel(image, window, self._random, settings.discriminative, settings.generative)

    def _find(self, image: Image) -> tuple[Box, float]:
        search, model, third = self._particles, self._model, self.settings.particles // 3
        wide = model.sketch(image, search.wide_round(2 * third))
        close = search.close_round(wide.boxes, wide.scores - JUMP_COST * search.distances(wide.boxes), third)
        both = wide.joined(model.sketch(image, close))
        window, score = model.best(both, -JUMP_COST * search.distances(both.boxes), self.settings.cascade)
        return window, math.exp(score)

    def _learn(self, image: Image, window: Box) -> None:
        self._model.learn(image, window)

    def _locate(self, image: Image) -> Box:
        box = super()._locate(image)
        if self.settings.watch:
            self._occluded = float(self._model.patches.occlusion_map(image, self._particles.window).mean())
        return box

    def _amended(self, result: Result) -> Result:
        if result.state is State.LOST:
            return result
        interference = dataclasses.replace(result.interference, occluded_fraction=self._occluded)
        return dataclasses.replace(result, interference=interference)
