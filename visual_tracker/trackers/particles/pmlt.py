"""Tracking by pairwise metric learning (Deng et al., Neurocomputing 261, 2017).

One extreme learning machine, trained on pairs and updated sequentially, scores the particles.
"""

from __future__ import annotations

import dataclasses

from visual_tracker.appearance.pairwise.model import PairwiseModel
from visual_tracker.trackers.particles.base import ParticleSettings, ParticleTracker
from visual_tracker.trackers.settings import setting
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.sampling import candidates

JUMP_COST = 0.2
"""Score lost for each target size moved."""
TEMPERATURE = 0.03


@dataclasses.dataclass(frozen=True)
class PmltSettings(ParticleSettings):
    nodes: int = setting(400, "Hidden nodes of the learning machine. More is finer and slower.", (20, 2000))
    target_pairs: float = setting(1.0, "The weight of target-target pairs; 0 leaves them out.", (0.0, 100.0))
    memory: float = setting(0.98, "The share of its past that each update keeps; 1 never forgets.", (0.5, 1.0))


class PmltTracker(ParticleTracker[PmltSettings]):
    settings_type = PmltSettings
    trusted_share = 0.62

    def _build_models(self, image: Image, window: Box) -> None:
        settings = self.settings
        self._model = PairwiseModel(image, window, self._random, settings.nodes, settings.target_pairs, settings.memory)

    def _find(self, image: Image) -> tuple[Box, float]:
        search, third = self._particles, self.settings.particles // 3
        wide = search.wide_round(2 * third)
        close = search.close_round(wide, self._model.score(image, wide) - JUMP_COST * search.distances(wide), third)
        scores = self._model.score(image, close)
        posterior = scores - JUMP_COST * search.distances(close)
        return candidates.posterior_mean(close, posterior, TEMPERATURE), float(scores[posterior.argmax()])

    def _learn(self, image: Image, window: Box) -> None:
        self._model.learn(image, window)
