"""The default tracker: it follows a target's place and shape, admits a loss, and searches until it is sure again."""

from __future__ import annotations

import dataclasses
import math

import numpy as np

from visual_tracker.appearance.shape import ShapeModel, nudged
from visual_tracker.appearance.target_model import Sighting, TargetModel
from visual_tracker.trackers.base import Tracker
from visual_tracker.trackers.detector import Detector, learning_weight
from visual_tracker.trackers.result import Result
from visual_tracker.trackers.search import Search
from visual_tracker.trackers.settings import Settings, setting
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

MOMENTUM = 0.5
DOUBT = 2.0
FAR = 1.0
SHOW = 0.0
COAST = 0.5
LEADW = 2.0
JUMPY = 1.0


@dataclasses.dataclass(frozen=True)
class FusionSettings(Settings):
    cells: int = setting(32, "HOG cells along the searched window. More is finer and slower.", (24, 64))
    colour_weight: float = setting(0.5, "The say of colour, beside the filter's 1, in where the target is.", (0.0, 2.0))


class FusionTracker(Tracker[FusionSettings]):
    settings_type = FusionSettings

    def interrupt(self) -> None:
        self._velocity = np.zeros(2)
        self._lose(None)

    def _start(self, image: Image, box: Box) -> None:
        self._scene = scene = Scene(image)
        self._model = model = TargetModel(scene, box, self.settings.cells, self.settings.colour_weight)
        self._detector = Detector(model, box)
        self._pose = self._sure_pose = Pose(box)
        self._shape_model = ShapeModel(model.portraits.take(scene, nudged(self._pose)))
        self._search = Search(model)
        self._search.survey(self._pose)
        self._velocity = np.zeros(2)
        self._frames = 0
        self._unseen = 0.0
        self._lead: Sighting | None = None

    def _step(self, image: Image, elapsed: float) -> Result:
        self._scene.advance(image, elapsed)
        self._frames += 1
        if not self._detector.lost:
            sighting, evidence = self._follow(elapsed)
            if self._detector.believes(evidence):
                return self._accept(sighting, evidence, elapsed)
            self._lose(sighting)
        return self._recover(elapsed)

    def _far(self, pose):
        return FAR * min(math.log1p(self._pose.distance(pose) / (1 + 2 * self._unseen)), 1.5)

    def _follow(self, elapsed: float) -> tuple[Sighting, float]:
        scene, model = self._scene, self._model
        expected = self._moved(self._pose, MOMENTUM * elapsed * self._velocity)
        sighting = model.sight(expected)
        if expected.distance(sighting.pose) > 0.6:
            sighting = model.sight(sighting.pose)
        shifted = expected
        if sighting.evidence < DOUBT:
            shifted = self._moved(self._pose, scene.camera_shift())
            if min(shifted.distance(expected), shifted.distance(self._pose)) > 0.5:
                sighting = max(sighting, model.sight(shifted), key=lambda each: each.evidence)
        surprise = min(each.distance(sighting.pose) for each in (expected, shifted, self._pose))
        return sighting, sighting.evidence - JUMPY * max(surprise - 0.3, 0)

    def _accept(self, sighting: Sighting, evidence: float, elapsed: float) -> Result:
        weight = learning_weight(evidence)
        moved = np.subtract(sighting.pose.box.centre, self._pose.box.centre) / elapsed
        self._velocity += 0.6 * (moved - self._velocity)
        self._pose = self._moved(sighting.pose, (0, 0))
        if self._frames % 2 == 1 or weight < 1:
            self._pose = self._reshaped(self._pose, weight)
        if weight == 1:
            self._sure_pose = self._pose
            self._search.survey(self._pose)
        return self._detector.claim(self._pose, sighting, evidence)

    def _reshaped(self, pose: Pose, weight: float) -> Pose:
        described = self._shape_model.describe(self._model.portraits.take(self._scene, nudged(pose)))
        reshaped = pose.reshaped(*self._shape_model.correction(described))
        self._shape_model.learn(described, weight)
        width, height = reshaped.box[2:]
        return reshaped if min(width, height) > 5 and reshaped.box.side < self._scene.width else pose

    def _lose(self, lead: Sighting | None) -> None:
        self._detector.lose()
        self._unseen, self._lead = 0.0, lead
        self._pose = self._sure_pose.at(*self._pose.box.centre)
        self._search.restart()

    def _recover(self, elapsed: float) -> Result:
        model = self._model
        self._unseen += elapsed
        self._velocity *= math.exp(-elapsed / COAST)
        self._pose = self._moved(self._pose, 0.5 * elapsed * self._velocity)
        starts = [self._reshaped(self._lead.pose, 0.0) if self._lead else self._pose]
        if abs(math.log(starts[0].box.side / self._pose.box.side)) > 0.8:
            starts = [self._pose]
        places = [place for place in self._search.next_places(self._pose) if starts[0].distance(place[1]) > 0.5]
        if places:
            leads = map(model.memory.lead, model.looks([pose for _, pose in places]))
            scores = [LEADW * lead + 2 * score - 0.1 * self._far(pose) for (score, pose), lead in zip(places, leads, strict=True)]
            starts.append(places[int(np.argmax(scores))][1])
        judged = [(each.evidence - self._far(each.pose), each) for each in map(model.sight, starts)]
        evidence, self._lead = max(judged, key=lambda each: each[0])
        self.log = evidence, self._lead
        if self._detector.believes(evidence):
            self._pose, self._velocity = self._lead.pose, np.zeros(2)
            return self._accept(self._lead, evidence, elapsed)
        return self._detector.admit((self._lead.pose if evidence > SHOW else self._pose).upright, self._pose)

    def _moved(self, pose: Pose, shift) -> Pose:
        return Pose(pose.box.moved(*shift).confined(self._scene.width, self._scene.height), pose.angle)
