"""The base of trackers that score random candidates, and learn now and then from those they trust."""

from __future__ import annotations

import abc
import dataclasses
from typing import ClassVar, TypeVar

import numpy as np

from visual_tracker.trackers.settings import setting
from visual_tracker.trackers.watched import WatchedSettings, WatchedTracker
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.sampling.particle_search import ParticleSearch


@dataclasses.dataclass(frozen=True)
class ParticleSettings(WatchedSettings):
    particles: int = setting(300, "Candidates scored in each frame. More is steadier and slower.", (30, 3000))
    motion: float = setting(0.3, "The candidates' spread, in target sizes. Larger follows faster motion.", (0.02, 1.0))
    update_interval: int = setting(4, "Frames between updates of the model. Fewer adapts sooner.", (1, 1000))
    seed: int = setting(0, "Seeds the random numbers. The same seed gives the same boxes.", (0, 2**31 - 1))


SomeParticleSettings = TypeVar("SomeParticleSettings", bound=ParticleSettings)


class ParticleTracker(WatchedTracker[SomeParticleSettings]):
    trusted_share: ClassVar[float]
    """Of the usual score. Below it nothing is learnt, and the search widens."""

    def interrupt(self) -> None:
        super().interrupt()
        self._particles.forget_motion()

    @abc.abstractmethod
    def _build_models(self, image: Image, window: Box) -> None: ...

    @abc.abstractmethod
    def _find(self, image: Image) -> tuple[Box, float]:
        """The best window, and its score, which is about 0 on background."""

    @abc.abstractmethod
    def _learn(self, image: Image, window: Box) -> None: ...

    def _begin(self, image: Image, box: Box) -> None:
        self._random = np.random.default_rng(self.settings.seed)
        self._particles = ParticleSearch(box, image.shape, self._random, self.settings.motion)
        self._unlearnt_frames = 0
        self._build_models(image, self._particles.window)

    def _locate(self, image: Image) -> Box:
        self._particles.settle(*self._find(image), self.trusted_share)
        self._unlearnt_frames += 1
        if self._unlearnt_frames >= self.settings.update_interval and not self._particles.doubtful_frames:
            self._learn(image, self._particles.window)
            self._unlearnt_frames = 0
        return self._particles.box
