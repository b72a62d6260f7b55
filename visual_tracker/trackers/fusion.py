"""The default tracker: it follows a target's place and shape, admits a loss, and searches until it is sure again."""

from __future__ import annotations

import bisect
import dataclasses
import functools

from visual_tracker.appearance.shape import ShapeModel
from visual_tracker.appearance.target_model import Sighting, TargetModel
from visual_tracker.trackers.base import Tracker
from visual_tracker.trackers.belief import bar_for
from visual_tracker.trackers.detector import LOSE_BELOW, Detector, learning_weight
from visual_tracker.trackers.motion import Motion
from visual_tracker.trackers.recovery import Recovery
from visual_tracker.trackers.result import Result
from visual_tracker.trackers.search import Search
from visual_tracker.trackers.settings import Settings, setting
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

OFF_CENTRE = 0.6
"""Target sides from a window's middle, beyond which it is worth looking again from there."""
DOUBT_BELOW = 2.0
"""Evidence under which the camera's motion is measured too."""
LONGEST_STEP = 0.7
"""Target sides in one frame that a target may add to the motion that was expected."""
REFIT_WAITS, RESHAPINGS = (4, 2, 1), (0.025, 0.09)
"""Frames until the next refit of the shape, by how much the last one changed it."""


@dataclasses.dataclass(frozen=True)
class FusionSettings(Settings):
    cells: int = setting(32, "HOG cells along the searched window. More is finer and slower.", (24, 64))
    colour_weight: float = setting(0.6, "The say of colour, beside the filter's 1, in where the target is.", (0.0, 2.0))
    follow_shape: bool = setting(True, "Follow the target's aspect ratio and angle, as well as its size.")
    search: bool = setting(True, "Search the whole frame for a lost target. Off waits for it where it vanished.")


class FusionTracker(Tracker[FusionSettings]):
    settings_type = FusionSettings

    def interrupt(self) -> None:
        self.settle()
        self._motion.restart(self._motion.pose)
        self._lose(unbroken=False, continuous=False)

    def _start(self, image: Image, box: Box) -> None:
        settings, scene, pose = self.settings, Scene(image), Pose(box)
        self._model = model = TargetModel(scene, box, settings.cells, settings.colour_weight)
        self._shapes = ShapeModel(scene, model.portraits, pose, axes=3 if settings.follow_shape else 1)
        self._detector = Detector(model, box)
        self._motion = Motion(scene, pose)
        self._search = Search(model, settings.search)
        self._search.survey(pose)
        self._recovery: Recovery | None = None
        self._sure_pose, self._until_refit = pose, 0

    def _step(self, image: Image, elapsed: float) -> Result:
        self._model.scene.advance(image, elapsed)
        recovery = self._recovery
        if not recovery:
            sighting, explained = self._follow(elapsed)
            if sighting.evidence > (LOSE_BELOW if explained else bar_for(self._model.rival_evidence)):
                self._motion.observe(sighting.pose, elapsed)
                return self._claim(sighting)
            recovery = self._lose(unbroken=explained, continuous=self._model.scene.camera_shift() is not None)
        self._motion.follow_jerk()
        self._motion.coast(elapsed)
        found = recovery.step(self._motion.pose, elapsed)
        if not found:
            return self._detector.admit((recovery.guess or self._motion.pose).upright, self._motion.pose)
        self._model.locator = recovery.guide or self._model.locator
        self._recovery = None
        self._motion.restart(found.pose)
        return self._claim(found)

    def _follow(self, elapsed: float) -> tuple[Sighting, bool]:
        """The best sighting nearby, and whether the target's or the camera's motion explains its place."""
        expected = self._motion.expected(elapsed)
        sighting = self._model.glance(expected)
        if expected.distance(sighting.pose) > OFF_CENTRE and sighting.evidence < DOUBT_BELOW:
            sighting = self._model.sight(sighting.pose)
        if sighting.evidence > DOUBT_BELOW:
            return sighting, True
        carried = self._motion.carried()
        starts = [carried, self._motion.undeflected(elapsed)]
        if self._motion.is_jerked():
            sighting = max(sighting, self._model.sight(carried), key=lambda each: each.evidence)
        else:
            starts.append(self._motion.pose)
        return sighting, min(map(sighting.pose.distance, starts)) < LONGEST_STEP

    def _claim(self, sighting: Sighting) -> Result:
        self._put_off = functools.partial(self._learn, sighting)
        return self._detector.claim(self._motion.pose, sighting)

    def _learn(self, sighting: Sighting) -> None:
        weight = learning_weight(sighting.evidence)
        self._model.learn(sighting, weight)
        self._until_refit -= 1
        if weight < 1 or self._until_refit <= 0:
            before = self._motion.pose
            self._motion.pose = after = self._shapes.refit(before, weight)
            self._until_refit = REFIT_WAITS[bisect.bisect(RESHAPINGS, before.reshaping(after))]
        if weight == 1:
            self._sure_pose = self._motion.pose
            self._search.survey(self._motion.pose)

    def _lose(self, unbroken: bool, continuous: bool) -> Recovery:
        start, guide = self._motion.pose, self._model.locator if unbroken else None
        self._detector.lose()
        self._motion.pose = self._sure_pose.at(*self._motion.pose.box.centre)
        self._recovery = Recovery(self._model, self._shapes, self._search, start, guide, continuous)
        return self._recovery
