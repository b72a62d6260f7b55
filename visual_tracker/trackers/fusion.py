"""The default tracker: it follows a target's place and shape, admits a loss, and searches until it is sure again."""

from __future__ import annotations

import dataclasses
import functools

from visual_tracker.appearance.shape import ShapeModel
from visual_tracker.appearance.target_model import Sighting, TargetModel
from visual_tracker.trackers.base import Tracker
from visual_tracker.trackers.detector import Detector, bar_for, learning_weight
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
JERK, LONGEST_STEP = 0.8, 0.7
"""Target sides in one frame: camera motion that no target keeps up with, and the most that a target adds of its own."""
REFIT_EVERY = 2


@dataclasses.dataclass(frozen=True)
class FusionSettings(Settings):
    cells: int = setting(32, "HOG cells along the searched window. More is finer and slower.", (24, 64))
    colour_weight: float = setting(0.5, "The say of colour, beside the filter's 1, in where the target is.", (0.0, 2.0))
    follow_shape: bool = setting(True, "Follow the target's aspect ratio and angle, as well as its size.")
    search: bool = setting(True, "Search the whole frame for a lost target. Off waits for it where it vanished.")


class FusionTracker(Tracker[FusionSettings]):
    settings_type = FusionSettings

    def interrupt(self) -> None:
        self.settle()
        self._motion.restart(self._motion.pose)
        self._lose(None)

    def _start(self, image: Image, box: Box) -> None:
        settings, scene, pose = self.settings, Scene(image), Pose(box)
        self._model = model = TargetModel(scene, box, settings.cells, settings.colour_weight)
        self._shapes = ShapeModel(scene, model.portraits, pose, axes=3 if settings.follow_shape else 1)
        self._detector = Detector(model, box)
        self._motion = Motion(scene, pose)
        self._search = Search(model, settings.search)
        self._search.survey(pose)
        self._recovery: Recovery | None = None
        self._sure_pose, self._frames = pose, 0

    def _step(self, image: Image, elapsed: float) -> Result:
        self._model.scene.advance(image, elapsed)
        self._frames += 1
        recovery = self._recovery
        if not recovery:
            sighting, explained = self._follow(elapsed)
            if self._detector.keeps(sighting) and (
                explained or sighting.evidence > bar_for(self._model.rival_evidence)
            ):
                self._motion.observe(sighting.pose, elapsed)
                return self._claim(sighting)
            recovery = self._lose(sighting if explained else None)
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
        sighting = self._model.sight(expected)
        if expected.distance(sighting.pose) > OFF_CENTRE and sighting.evidence < DOUBT_BELOW:
            sighting = self._model.sight(sighting.pose)
        if sighting.evidence > DOUBT_BELOW:
            return sighting, True
        carried = self._motion.carried()
        starts = [carried, self._motion.pose, expected]
        if carried.distance(self._motion.pose) > JERK:
            sighting = max(sighting, self._model.sight(carried), key=lambda each: each.evidence)
            starts = [carried]
        return sighting, min(map(sighting.pose.distance, starts)) < LONGEST_STEP

    def _claim(self, sighting: Sighting) -> Result:
        self._put_off = functools.partial(self._learn, sighting)
        return self._detector.claim(self._motion.pose, sighting)

    def _learn(self, sighting: Sighting) -> None:
        clearness = self._detector.clearness
        weight = learning_weight(sighting.evidence) * clearness
        self._model.learn(sighting, weight)
        if weight < 1 or self._frames % REFIT_EVERY == 1:
            self._motion.pose = self._shapes.refit(self._motion.pose, weight, gain=clearness)
        if weight == 1:
            self._sure_pose = self._motion.pose
            self._search.survey(self._motion.pose)

    def _lose(self, last: Sighting | None) -> Recovery:
        start, guide = (last.pose, self._model.locator) if last else (self._motion.pose, None)
        self._detector.lose()
        self._motion.pose = self._sure_pose.at(*self._motion.pose.box.centre)
        self._recovery = Recovery(self._model, self._shapes, self._search, start, guide)
        return self._recovery
