"""Kernelised correlation filter on HOG, at a fixed scale (Henriques et al., TPAMI 2015)."""

from __future__ import annotations

import dataclasses
import math

from visual_tracker.trackers.settings import setting
from visual_tracker.trackers.watched import WatchedSettings, WatchedTracker
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.correlation import KernelFilter, find_peak, grid_for
from visual_tracker.vision.features import cut_cells
from visual_tracker.vision.hog import hog
from visual_tracker.vision.patches import grey

LABEL_SIGMA = 0.1
"""Of the target's side."""


@dataclasses.dataclass(frozen=True)
class KcfSettings(WatchedSettings):
    window: float = setting(2.5, "The searched window, in target sizes. Larger follows faster motion.", (1.5, 5.0))
    cells: int = setting(28, "HOG cells along the window. More is finer and slower.", (12, 64))
    learning_rate: float = setting(0.02, "The share of the model that each frame replaces.", (0.0, 1.0))


class KcfTracker(WatchedTracker[KcfSettings]):
    settings_type = KcfSettings
    follows_size = False

    def _begin(self, image: Image, box: Box) -> None:
        self._box = box
        self._grid = grid_for(box.width, box.height, self.settings.cells)
        target_cells = math.sqrt(math.prod(self._grid)) / self.settings.window
        self._filter = KernelFilter(self._features(image), LABEL_SIGMA * target_cells)

    def _locate(self, image: Image) -> Box:
        peak = find_peak(self._filter.respond(self._features(image)))
        window, (rows, columns) = self._box.grown(self.settings.window), self._grid
        moved = self._box.moved(peak.right * window.width / columns, peak.down * window.height / rows)
        self._box = moved.confined(image.shape[1], image.shape[0])
        self._filter.learn(self._features(image), self.settings.learning_rate)
        return self._box

    def _features(self, image: Image) -> Array:
        return hog(grey(cut_cells(image, self._box.grown(self.settings.window), self._grid)))
