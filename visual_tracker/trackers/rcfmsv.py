"""Robust correlation filters with multi-scale views (Xiao et al., Neurocomputing 358, 2019).

Three kernelised filters see nested windows around the target. What covers or relights the target upsets the small
view most, and DMMSV keeps such frames out of the model. On-line LMMSV pre-locates the target with the most trusted
view and then lets the views that agree with it locate it together.
"""

from __future__ import annotations

import dataclasses
import math

import numpy as np

from visual_tracker.appearance.looks import Portraits
from visual_tracker.appearance.shape import ShapeModel
from visual_tracker.appearance.views import VIEW_SIZES
from visual_tracker.trackers.base import FRAME_PERIOD
from visual_tracker.trackers.result import Result, State
from visual_tracker.trackers.settings import setting
from visual_tracker.trackers.watched import WatchedSettings, WatchedTracker
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.correlation import KernelFilter, fast_length, find_peak, grid_for, sharpness
from visual_tracker.vision.features import CompactFeatures
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

LABEL_SIGMA = 0.1
"""Of the target's side."""
SMALL_BELOW, CLEARLY, ALL_BELOW, CLEAR_ABOVE = 0.5, 0.8, 0.4, 0.6
"""View scores at which DMMSV finds interference, and at which that has passed."""
AGREEMENT = 0.25
"""Target sides within which two views see the same thing."""
PATIENCE = 8
"""Frames for which all views must agree before a lasting change counts as the target's new look."""
USUAL_RATE = 0.1


@dataclasses.dataclass(frozen=True)
class RcfmsvSettings(WatchedSettings):
    dmmsv: bool = setting(True, "Keep frames with interference out of the model. Off learns from every frame.")
    lmmsv: bool = setting(True, "Locate with all three views. Off uses the medium one alone.")
    cells: int = setting(32, "HOG cells along the large view. More is finer and slower.", (20, 64))
    learning_rate: float = setting(0.02, "The share of the model that each frame replaces.", (0.0, 1.0))


class RcfmsvTracker(WatchedTracker[RcfmsvSettings]):
    settings_type = RcfmsvSettings

    def _begin(self, image: Image, box: Box) -> None:
        self._scene, self._pose = Scene(image), Pose(box)
        sizes = [(box.height + (size - 1) * _pad(box.height, box), box.width + (size - 1) * _pad(box.width, box)) for size in VIEW_SIZES]
        self._grid = rows, columns = grid_for(*sizes[-1][::-1], self.settings.cells)
        self._target = (rows * box.height / sizes[-1][0], columns * box.width / sizes[-1][1])
        self._side = math.sqrt(math.prod(self._target))
        self._crops = []
        for size in sizes:
            lengths = [min(fast_length(max(whole * part / large, 4)), whole) for whole, part, large in zip(self._grid, size, sizes[-1], strict=True)]
            self._crops.append((..., *(slice((whole - part) // 2, (whole + part) // 2) for whole, part in zip(self._grid, lengths, strict=True))))
        self._features = CompactFeatures(self._patch())
        features = self._features(self._patch())
        self._filters = [KernelFilter(features[crop], LABEL_SIGMA * self._side) for crop in self._crops]
        self._shape_model = ShapeModel(self._scene, Portraits(box), self._pose, axes=1)
        self._usual: Array | None = None
        self._scores = np.ones(len(VIEW_SIZES))
        self._interfered, self._agreed, self._frames = False, 0, 0

    def _locate(self, image: Image) -> Box:
        self._scene.advance(image, FRAME_PERIOD)
        features = self._features(self._patch())
        responses = [each.respond(features[crop]) for each, crop in zip(self._filters, self._crops, strict=True)]
        qualities = np.array([sharpness(response) for response in responses])
        self._usual = qualities if self._usual is None else self._usual
        self._scores = qualities / (self._usual + 1e-6)
        places = np.array([find_peak(response)[:2] for response in responses])
        trusted = int((self._scores * np.sqrt(VIEW_SIZES)).argmax())
        agreeing = np.linalg.norm(places - places[trusted], axis=1) < AGREEMENT * self._side
        right, down = self._together(responses, agreeing) if self.settings.lmmsv else places[1]
        moved = self._pose.slid(right / self._target[1], down / self._target[0])
        self._pose = Pose(moved.box.confined(self._scene.width, self._scene.height))

        self._detect(bool(agreeing.all()))
        self._frames += 1
        if not self._interfered:
            self._usual = self._usual + USUAL_RATE * (qualities - self._usual)
        if not (self._interfered and self.settings.dmmsv):
            if self._frames % 2:
                self._pose = self._shape_model.refit(self._pose, 1.0)
            else:
                features = self._features(self._patch())
                for each, crop in zip(self._filters, self._crops, strict=True):
                    each.learn(features[crop], 1 - (1 - self.settings.learning_rate) ** 2)
        return self._pose.box

    def _together(self, responses: list[Array], agreeing: Array) -> tuple[float, float]:
        """The peak of the agreeing views' responses, summed on one grid and weighted by their scores."""
        total = np.zeros(self._grid, np.float32)
        for response, crop, weight in zip(responses, self._crops, self._scores * agreeing, strict=True):
            total[crop] += weight * response
        return find_peak(total)[:2]

    def _detect(self, all_agree: bool) -> None:
        small, _, large = scores = self._scores
        self._agreed = self._agreed + 1 if all_agree and self._interfered else 0
        if self._interfered:
            self._interfered = small < CLEAR_ABOVE and self._agreed < PATIENCE
        else:
            self._interfered = small < min(SMALL_BELOW, CLEARLY * large) or scores.max() < ALL_BELOW

    def _amended(self, result: Result) -> Result:
        small, medium, large = self._scores.tolist()
        state = State.INTERFERED if self._interfered and result.state is State.TRACKING else result.state
        interference = dataclasses.replace(result.interference, view_scores=(small, medium, large))
        return dataclasses.replace(result, state=state, interference=interference)

    def _patch(self) -> Image:
        window = self._pose.box.grown(self._grid[1] / self._target[1], self._grid[0] / self._target[0])
        return self._scene.cut(window, self._grid)


ROUND = 0.5
def _pad(length: float, box: Box) -> float:
    return length ** (1 - ROUND) * box.side**ROUND
