"""Kernelised correlation filter at a fixed scale (Henriques et al., TPAMI 2015)."""

from __future__ import annotations

import dataclasses

from visual_tracker.trackers.settings import setting
from visual_tracker.trackers.watched import WatchedSettings, WatchedTracker
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.correlation.responses import KernelFilter, find_peak
from visual_tracker.vision.correlation.windows import Window
from visual_tracker.vision.features.hog import CHANNELS
from visual_tracker.vision.features.maps import CompactFeatures, cut_cells
from visual_tracker.vision.poses import Pose

LEARN_EVERY = 2


@dataclasses.dataclass(frozen=True)
class KcfSettings(WatchedSettings):
    window: float = setting(2.8, "The searched window, in target sizes. Larger follows faster motion.", (1.5, 5.0))
    cells: int = setting(30, "HOG cells along the window. More is finer and slower.", (12, 64))
    learning_rate: float = setting(0.04, "The share of the model that every second frame replaces.", (0.0, 1.0))


class KcfTracker(WatchedTracker[KcfSettings]):
    settings_type = KcfSettings
    follows_size = False

    def _begin(self, image: Image, box: Box) -> None:
        self._pose, self._frames = Pose(box), 0
        self._window = Window.around(box, self.settings.window - 1, self.settings.cells)
        patch = self._patch(image)
        self._features = CompactFeatures(patch, kept=CHANNELS)
        self._filter = KernelFilter(self._features(patch), self._window.side)

    def _locate(self, image: Image) -> Box:
        right, down, _ = find_peak(self._filter.respond(self._features(self._patch(image))))
        self._pose = self._window.moved(self._pose, right, down).confined(image.shape[1], image.shape[0])
        self._frames += 1
        if self._frames % LEARN_EVERY == 0:
            self._filter.learn(self._features(self._patch(image)), self.settings.learning_rate)
        return self._pose.box

    def _patch(self, image: Image) -> Image:
        return cut_cells(image, self._window.over(self._pose), self._window.grid)
