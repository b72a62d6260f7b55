"""The base of trackers that only locate. The shared detector sets their state and leaves their boxes alone."""

from __future__ import annotations

import abc
import dataclasses
import functools
from typing import TypeVar

from visual_tracker.appearance.target_model import Sighting, TargetModel
from visual_tracker.trackers.base import Tracker
from visual_tracker.trackers.belief import Belief
from visual_tracker.trackers.detector import LOSE_BELOW, Detector, learning_weight
from visual_tracker.trackers.result import Result, State
from visual_tracker.trackers.search import Search
from visual_tracker.trackers.settings import Settings, setting
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

WATCH_CELLS, WATCH_COLOUR = 24, 0.5
ON_TARGET_ABOVE, ASTRAY = 0.4, 20.0
"""A box that overlaps the detector's sighting by less loses this much evidence for each unit that is missing."""


@dataclasses.dataclass(frozen=True)
class WatchedSettings(Settings):
    watch: bool = setting(True, "Detect interference and loss. Off is faster, but a wrong box is then claimed too.")


SomeWatchedSettings = TypeVar("SomeWatchedSettings", bound=WatchedSettings)


class WatchedTracker(Tracker[SomeWatchedSettings]):
    _detector: Detector | None = None

    def interrupt(self) -> None:
        self.settle()
        if self._detector:
            self._detector.lose()
            self._belief = Belief()

    @abc.abstractmethod
    def _begin(self, image: Image, box: Box) -> None:
        """Replace all state with that of a target in `box`, which lies inside the image."""

    @abc.abstractmethod
    def _locate(self, image: Image) -> Box | None:
        """The target's finite box in the next frame, or None to give up on this frame."""

    def _amended(self, result: Result) -> Result:
        """The detector's result, with whatever the tracker measures better itself."""
        return result

    def _start(self, image: Image, box: Box) -> None:
        self._begin(image, box)
        self._last_box = box
        if self.settings.watch:
            self._detector = Detector(TargetModel(Scene(image), box, WATCH_CELLS, WATCH_COLOUR), box)
            self._search, self._belief = Search(self._detector.model), Belief()
            self._search.survey(Pose(box))

    def _step(self, image: Image, elapsed: float) -> Result:
        found = self._locate(image)
        self._last_box = box = found or self._last_box
        if not self._detector:
            return Result(box, State.TRACKING if found else State.LOST, 1.0 if found else 0.0)
        self._detector.model.scene.advance(image, elapsed)
        result = self._judged(self._detector, box) if found else self._detector.admit(box, Pose(box))
        return self._amended(dataclasses.replace(result, box=box))

    def _judged(self, detector: Detector, box: Box) -> Result:
        pose = Pose(box)
        sighting = detector.model.glance(pose)
        astray = ASTRAY * max(ON_TARGET_ABOVE - float(overlap(sighting.pose.box, box)), 0.0)
        likeliest = sighting.pose if sighting.evidence > LOSE_BELOW else pose
        sighting = sighting._replace(evidence=sighting.evidence - astray)
        if detector.lost:
            self._belief.add(sighting.evidence)
            believed = self._belief.verified(detector.model.rival_evidence)
        else:
            self._belief, believed = Belief(), sighting.evidence > LOSE_BELOW
        if not believed:
            return detector.admit(box, likeliest)
        self._put_off = functools.partial(self._learn_looks, detector, sighting)
        return detector.claim(pose, sighting)

    def _learn_looks(self, detector: Detector, sighting: Sighting) -> None:
        weight = learning_weight(sighting.evidence)
        detector.model.learn(sighting, weight)
        if weight == 1:
            self._search.survey(sighting.pose)
