"""The default tracker: it follows a target's place and shape, admits a loss, and searches until it is sure again."""

from __future__ import annotations

import bisect
import dataclasses

from visual_tracker.appearance.shape import ShapeModel
from visual_tracker.trackers.base import Tracker
from visual_tracker.trackers.context import Context
from visual_tracker.trackers.monitor.model import Sighting, TargetModel
from visual_tracker.trackers.monitor.monitor import Monitor
from visual_tracker.trackers.monitor.motion import Motion
from visual_tracker.trackers.monitor.search import Search
from visual_tracker.trackers.result import Result
from visual_tracker.trackers.settings import Settings, setting
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

OFF_CENTRE = 0.6
"""Target sides from a window's middle, beyond which it is worth looking again from there."""
DOUBT_BELOW = 2.0
"""Evidence under which the camera's motion is measured too."""
REFIT_WAITS, RESHAPINGS = (0.12, 0.06, 0.0), (0.025, 0.09)
"""Seconds until the next refit of the shape, by how much the last one changed it."""


@dataclasses.dataclass(frozen=True)
class FusionSettings(Settings):
    cells: int = setting(32, "HOG cells along the searched window. More is finer and slower.", (24, 64))
    colour_weight: float = setting(0.6, "The say of colour, beside the filter's 1, in where the target is.", (0.0, 2.0))
    follow_shape: bool = setting(True, "Follow the target's aspect ratio and angle, as well as its size.")
    search: bool = setting(True, "Search the whole frame for a lost target. Off waits for it where it vanished.")


class FusionTracker(Tracker[FusionSettings]):
    settings_type = FusionSettings

    def _start(self, image: Image, box: Box) -> None:
        settings, pose = self.settings, Pose(box)
        self._scene = Scene(image)
        model = TargetModel(self._scene, box, settings.cells, settings.colour_weight)
        shapes = ShapeModel(self._scene, model.identity.describer, pose, axes=3 if settings.follow_shape else 1)
        self._monitor = Monitor(model, FusionLocator(model, shapes), pose, Search(model, settings.search))

    def _step(self, image: Image, context: Context) -> Result:
        assert self._monitor
        self._scene.advance(image, context.elapsed)
        return self._monitor.step(context)


class FusionLocator:
    """It locates with the monitor's own filters, so one window serves for the place and for the evidence."""

    def __init__(self, model: TargetModel, shapes: ShapeModel) -> None:
        self._model, self._shapes = model, shapes
        self._refit_at = 0.0

    def locate(self, motion: Motion, elapsed: float) -> Sighting:
        expected = motion.expected(elapsed)
        sighting = self._model.sight(expected, fast=True)
        if expected.distance(sighting.pose) > OFF_CENTRE and sighting.evidence < DOUBT_BELOW:
            sighting = self._model.sight(sighting.pose)
        if sighting.evidence > DOUBT_BELOW:
            return sighting
        carried = motion.carried()
        starts = [carried, motion.undeflected(elapsed)]
        if motion.is_jerked():
            sighting = max(sighting, self._model.sight(carried), key=lambda each: each.evidence)
        else:
            starts.append(motion.pose)
        return sighting._replace(surprise=min(map(sighting.pose.distance, starts)))

    def refit(self, pose: Pose, weight: float) -> Pose:
        now = self._model.scene.time
        if now < self._refit_at:
            return pose
        refitted = self._shapes.refit(pose, weight)
        self._refit_at = now + REFIT_WAITS[bisect.bisect(RESHAPINGS, pose.reshaping(refitted))]
        return refitted

    def reseed(self, pose: Pose) -> None:
        self._refit_at = 0.0
