"""What is known of a target's appearance, and the evidence that it gives for a place in the current frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from visual_tracker.appearance.backdrop import Backdrop
from visual_tracker.appearance.evidence import Cues, weigh
from visual_tracker.appearance.locator import Fix, Locator
from visual_tracker.appearance.looks import LookMemory, Portraits
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

NEIGH = 8
IMP_AS = 0.4
USUAL_RATE = 0.04
FIRST_PEAK = 0.6
"""The share of its response to the first frame that the filter is expected to give on the next ones."""
TRAIN_EVERY, REMEMBER_EVERY = 2, 5


class Sighting(NamedTuple):
    fix: Fix
    look: Array
    cues: Cues
    evidence: float
    """The log odds that this is the target."""

    @property
    def pose(self) -> Pose:
        return self.fix.pose


class TargetModel:
    def __init__(self, scene: Scene, box: Box, cells: int, colour_weight: float) -> None:
        self.scene = scene
        self.locator = Locator(scene, box, cells, colour_weight)
        self.portraits = Portraits(box)
        self.first_look = self.looks([Pose(box)])[0]
        self.memory = LookMemory(self.first_look)
        first = self.locator.locate(scene, Pose(box))
        self._usual = first.cues._replace(peak=FIRST_PEAK * first.cues.peak, first=0.7, remembered=0.7)
        self._backdrop = Backdrop(first.pixels, first.box)
        self._sure = self.locator.branch()
        self._lessons = 0
        self.impostor_evidence = -5.0

    def looks(self, poses: Sequence[Pose]) -> Array:
        return self.portraits.looks(self.portraits.take(self.scene, poses))

    def sight(self, near: Pose, guide: Locator | None = None) -> Sighting:
        fix = self.locator.locate(self.scene, near, guide)
        return self.weigh(fix, self.looks([fix.pose])[0])

    def weigh(self, fix: Fix, look: Array) -> Sighting:
        visible = fix.pose.upright.visible_fraction(self.scene.width, self.scene.height)
        cues = fix.cues._replace(**self.memory.compare(look)._asdict(), slip=self._backdrop.slip(fix.pixels, fix.box))
        return Sighting(fix, look, cues, weigh(cues, self._usual, visible))

    def learn(self, sighting: Sighting, weight: float) -> None:
        """A weight of 1 says that this is surely the target, undisturbed."""
        self._lessons += 1
        rate = weight * max(USUAL_RATE, 1 / (self._lessons + 2))
        self._usual = Cues(*(old + rate * (new - old) for old, new in zip(self._usual, sighting.cues, strict=True)))
        self.memory.learn(sighting.look, weight)
        if weight and self._lessons % TRAIN_EVERY == 0:
            self.locator.learn(sighting.fix, weight)
        if weight == 1:
            self._sure = self.locator.branch()
            if self._lessons % REMEMBER_EVERY == 0:
                self.memory.remember()
                self._backdrop.keep(sighting.fix.pixels, sighting.fix.box)
        if NEIGH and weight == 1 and self._lessons % NEIGH == 1:
            self.note_impostors([sighting.pose.slid(*step) for step in ((1, 0), (-1, 0), (0, 1), (0, -1))], sighting.pose)

    def note_impostors(self, places: Sequence[Pose], target: Pose) -> None:
        """What is seen elsewhere while the target is in sight cannot be the target later."""
        others = [place for place in places if overlap(place.upright, target.upright) < 0.1]
        for look in self.looks(others) if others else ():
            self.memory.add_impostor(look)

    def note_rival(self, place: Pose, target: Pose) -> None:
        sighting = self.sight(place)
        if overlap(sighting.pose.upright, target.upright) < 0.1:
            evidence = weigh(sighting.cues._replace(impostor=IMP_AS, slip=0.0), self._usual, sighting.pose.upright.visible_fraction(self.scene.width, self.scene.height))
            self.impostor_evidence = max(evidence, self.impostor_evidence - 0.1)

    def forget_doubtful(self) -> None:
        """Undo what the filter learnt since it was last sure, which may be the thing that now hides the target."""
        self.locator = self._sure.branch()
        self.memory.settle()
