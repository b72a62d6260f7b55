"""The default tracker: it follows a target's place and shape, admits a loss, and searches until it is sure again."""

from __future__ import annotations

import dataclasses
import math

import numpy as np

from visual_tracker.appearance.shape import ShapeModel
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
SHOW = -1.0
BELIEF=0.3
BREAK=-5
SWITCH=1.5
GUIDE_ALL=0
GUIDE_RATE=0.5
NEED=-0.3
NEED_FAR=0.2
MARGIN=1.5
NEED_MAX=2.5
NEED_TIME=2.0
ADOPT=1
ONCE=1.5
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
        self._shape_model = ShapeModel(scene, model.portraits, self._pose)
        self._search = Search(model)
        self._search.survey(self._pose)
        self._velocity = np.zeros(2)
        self._frames = 0
        self._unseen = 0.0
        self._lead: Sighting | None = None

    def _step(self, image: Image, elapsed: float) -> Result:
        self._scene.advance(image, elapsed)
        self._frames += 1
        self.log = None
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
            self._pose = self._shape_model.refit(self._pose, weight)
        if weight == 1:
            self._sure_pose = self._pose
            self._search.survey(self._pose)
        return self._detector.claim(self._pose, sighting, evidence)

    def _lose(self, lead: Sighting | None) -> None:
        self._guide = self._model.locator.branch()
        self._detector.lose()
        self._unseen, self._unbroken = 0.0, lead is not None
        self._trail, self._belief = (lead.pose, lead.evidence) if lead else (self._pose, -2.0)
        self._trail_step = np.zeros(2)
        self._pose = self._sure_pose.at(*self._pose.box.centre)
        self._search.restart()

    def _recover(self, elapsed: float) -> Result:
        model = self._model
        self._unseen += elapsed
        self._velocity *= math.exp(-elapsed / COAST)
        self._pose = self._moved(self._pose, 0.5 * elapsed * self._velocity)
        if abs(math.log(self._trail.box.side / self._pose.box.side)) > 0.8:
            self._trail = self._pose.at(*self._trail.box.centre)
        lead = model.sight(self._moved(self._trail, self._trail_step / 2), self._guide)
        self._trail_step = np.subtract(lead.pose.box.centre, self._trail.box.centre)
        evidence = lead.evidence - (0 if self._unbroken else self._far(lead.pose))
        self._belief += BELIEF * (evidence - self._belief)
        if self._belief < BREAK:
            self._unbroken = False
        places = [place for place in self._search.next_places(self._pose) if lead.pose.distance(place[1]) > 0.5]
        if places:
            leads = (model.memory.compare(look).lead for look in model.looks([pose for _, pose in places]))
            scores = [LEADW * lead + 2 * score - 0.1 * self._far(pose) for (score, pose), lead in zip(places, leads, strict=True)]
            other = model.sight(places[int(np.argmax(scores))][1])
            rival = other.evidence - self._far(other.pose)
            if rival > max(self._belief, evidence) + (SWITCH if self._unbroken else 0):
                lead, evidence, self._belief, self._unbroken = other, rival, min(rival, 1.0) - 0.5, False
                self._guide, self._trail_step = model.locator.branch(), np.zeros(2)
        if self._unbroken or GUIDE_ALL:
            self._guide.learn(lead.fix, GUIDE_RATE)
        far_need = min(max(model.impostor_evidence + MARGIN, NEED_FAR), NEED_MAX)
        self.log = evidence, lead, self._unbroken, self._model.impostor_evidence
        need = NEED + (far_need - NEED) * (min(self._unseen / NEED_TIME, 1) if self._unbroken else 1)
        if evidence > far_need + ONCE or min(self._belief, evidence) > need:
            if self._unbroken and ADOPT:
                model.locator = self._guide
            self._pose, self._velocity = lead.pose, np.zeros(2)
            return self._accept(lead, evidence, elapsed)
        self._trail = self._moved(self._shape_model.refit(lead.pose, 0.0), (0, 0))
        shown = self._unbroken or self._belief > SHOW
        return self._detector.admit((self._trail if shown else self._pose).upright, self._pose)

    def _moved(self, pose: Pose, shift) -> Pose:
        return Pose(pose.box.moved(*shift).confined(self._scene.width, self._scene.height), pose.angle)
