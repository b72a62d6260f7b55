"""Robust correlation filters with multi-scale views (Xiao et al., Neurocomputing 358, 2019).

Three kernelised filters see nested windows around the target. What covers or relights the target upsets the small
view most, and DMMSV keeps such frames out of the model. On-line LMMSV pre-locates the target with the most trusted
view and then lets the views that agree with it locate it together.
"""

from __future__ import annotations

import dataclasses

import numpy as np

from visual_tracker.appearance.descriptors import Describer
from visual_tracker.appearance.shape import ShapeModel
from visual_tracker.trackers.monitor.reporting.views import VIEW_SIZES
from visual_tracker.trackers.result import Result, State
from visual_tracker.trackers.settings import setting
from visual_tracker.trackers.watched import WatchedSettings, WatchedTracker
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.correlation.responses import KernelFilter, find_peak, sharpness
from visual_tracker.vision.correlation.windows import Window, fast_length
from visual_tracker.vision.features.maps import CompactFeatures
from visual_tracker.vision.poses import Pose

SMALL_BELOW, CLEARLY, ALL_BELOW, CLEAR_ABOVE = 0.5, 0.8, 0.4, 0.6
"""View scores at which DMMSV finds interference, and at which that has passed."""
BLIND_BELOW = 0.08
"""With every view this low the peaks are noise, and following them would only wander off."""
AGREEMENT = 0.25
"""Target sides within which two views see the same thing."""
PATIENCE = 8
"""Frames for which all views must agree before a lasting change counts as the target's new look."""
MEAN_RATE = 0.1


@dataclasses.dataclass(frozen=True)
class RcfmsvSettings(WatchedSettings):
    dmmsv: bool = setting(True, "Keep frames with interference out of the model. Off learns from every frame.")
    lmmsv: bool = setting(True, "Locate with all three views. Off uses the medium one alone.")
    cells: int = setting(32, "HOG cells along the large view. More is finer and slower.", (20, 64))
    learning_rate: float = setting(0.04, "The share of the model that every second frame replaces.", (0.0, 1.0))


class RcfmsvTracker(WatchedTracker[RcfmsvSettings]):
    settings_type = RcfmsvSettings
    reads_scene = True

    def _begin(self, image: Image, box: Box) -> None:
        self._pose = Pose(box)
        self._window = window = Window.around(box, VIEW_SIZES[-1] - 1, self.settings.cells)
        self._crops = [_crop(window, size) for size in VIEW_SIZES]
        self._features = CompactFeatures(self._patch())
        self._filters = [KernelFilter(view, window.side) for view in self._views()]
        self._shapes = ShapeModel(self._scene, Describer(box), self._pose, axes=1)
        self._mean_qualities: Array | None = None
        self._scores = np.ones(len(VIEW_SIZES))
        self._interfered, self._agreed, self._frames = False, 0, 0

    def _locate(self, image: Image) -> Box:
        responses = [each.respond(view) for each, view in zip(self._filters, self._views(), strict=True)]
        qualities = np.array([sharpness(response) for response in responses])
        mean = qualities if self._mean_qualities is None else self._mean_qualities
        self._scores = qualities / (mean + 1e-6)
        if self._scores.max() < BLIND_BELOW and self.settings.dmmsv:
            self._detect(all_agree=False)
            return self._pose.box
        places = np.array([find_peak(response)[:2] for response in responses])
        trusted = int((self._scores * np.sqrt(VIEW_SIZES)).argmax())  # a larger view sees farther
        agreeing = np.linalg.norm(places - places[trusted], axis=1) < AGREEMENT * self._window.side
        right, down = self._together(responses, agreeing) if self.settings.lmmsv else places[1]
        self._pose = self._window.moved(self._pose, right, down).confined(self._scene.width, self._scene.height)

        self._detect(bool(agreeing.all()))
        self._mean_qualities = mean if self._interfered else mean + MEAN_RATE * (qualities - mean)
        if not (self._interfered and self.settings.dmmsv):
            self._learn()
        return self._pose.box

    def _learn(self) -> None:
        """The size and the filters take turns, which halves the cost of each."""
        self._frames += 1
        if self._frames % 2:
            self._pose = self._shapes.refit(self._pose, 1.0)
        else:
            for each, view in zip(self._filters, self._views(), strict=True):
                each.learn(view, self.settings.learning_rate)

    def _together(self, responses: list[Array], agreeing: Array) -> tuple[float, float]:
        """The peak of the agreeing views' responses, summed on one grid and weighted by their scores."""
        total = np.zeros(self._window.grid, np.float32)
        for response, crop, weight in zip(responses, self._crops, self._scores * agreeing, strict=True):
            total[crop[1:]] += weight * response
        return find_peak(total)[:2]

    def _detect(self, all_agree: bool) -> None:
        small, _, large = scores = self._scores.tolist()
        self._agreed = self._agreed + 1 if all_agree and self._interfered else 0
        if self._interfered:
            self._interfered = small < CLEAR_ABOVE and self._agreed < PATIENCE
        else:
            self._interfered = small < min(SMALL_BELOW, CLEARLY * large) or max(scores) < ALL_BELOW

    def _amended(self, result: Result) -> Result:
        small, medium, large = self._scores.tolist()
        state = State.INTERFERED if self._interfered and result.state is State.TRACKING else result.state
        interference = dataclasses.replace(result.interference, view_scores=(small, medium, large))
        return dataclasses.replace(result, state=state, interference=interference)

    def _patch(self) -> Image:
        return self._scene.cut(self._window.over(self._pose), self._window.grid)

    def _views(self) -> list[Array]:
        features = self._features(self._patch())
        return [features[crop] for crop in self._crops]


def _crop(window: Window, size: float) -> tuple[slice, ...]:
    """Where the view of this size lies in the large view's map."""
    slices = [slice(None)]
    for whole, target in zip(window.grid, window.target, strict=True):
        part = min(fast_length(max(target + (size - 1) * window.side, 4)), whole)
        slices.append(slice((whole - part) // 2, (whole + part) // 2))
    return tuple(slices)
