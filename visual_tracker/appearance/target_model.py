"""What is known of a target's appearance, and the evidence that it gives for a place in the current frame."""

from __future__ import annotations

import math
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

USUAL_RATE = 0.04
FIRST_PEAK = 0.5
"""The share of its response to the first frame that the filter is expected to give on the next ones."""
TRAIN_EVERY, REMEMBER_EVERY = 2, 5
APART_BELOW = 0.1
"""Overlap with the target."""
RIVALS = 2
RIVAL_FADING = 0.1
UNKNOWN_IMPOSTOR = 0.4
"""A rival is scored as it would be after changing its look: as like the impostors as anything is."""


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
        self.rival_evidence = -math.inf
        """The most that anything else has scored lately."""
        first = self.locator.locate(Pose(box))
        self._usual = first.cues._replace(peak=FIRST_PEAK * first.cues.peak)
        self._backdrop = Backdrop(first.sample.pixels, first.box)
        self._sure = self.locator.branch()
        self._lessons = 0

    def looks(self, poses: Sequence[Pose]) -> Array:
        return self.portraits.looks(self.portraits.take(self.scene, poses))

    def sight(self, near: Pose, guide: Locator | None = None) -> Sighting:
        fix = self.locator.locate(near, guide)
        look = self.looks([fix.pose])[0]
        first, lead = self.memory.compare(look)
        visible = fix.pose.upright.visible_fraction(self.scene.width, self.scene.height)
        slip = self._backdrop.slip(fix.sample.pixels, fix.box)
        cues = fix.cues._replace(first=first, lead=lead, slip=slip, outside=1 - visible)
        return Sighting(fix, look, cues, weigh(cues, self._usual))

    def learn(self, sighting: Sighting, weight: float) -> None:
        """A weight of 1 says that this is surely the target."""
        self._lessons += 1
        rate = weight * max(USUAL_RATE, 1 / (self._lessons + 2))
        self._usual = Cues(*(old + rate * (new - old) for old, new in zip(self._usual, sighting.cues, strict=True)))
        self.memory.learn(sighting.look, weight)
        if self._lessons % TRAIN_EVERY == 0:
            self.locator.learn(sighting.fix, weight)
        if weight < 1:
            return
        if self._lessons % TRAIN_EVERY == 0:
            self._sure = self.locator.branch()
        if self._lessons % REMEMBER_EVERY == 0:
            self.memory.remember()
            self._backdrop.keep(sighting.fix.sample.pixels, sighting.fix.box)

    def note_impostors(self, places: Sequence[Pose], target: Pose) -> None:
        """What is seen elsewhere while the target is in sight cannot be the target later. `places` are best first."""
        others = [place for place in places if _apart(place, target)]
        for rival in map(self.sight, others[:RIVALS]):
            if _apart(rival.pose, target):
                cues = rival.cues._replace(lead=self.memory.best_match(rival.look) - UNKNOWN_IMPOSTOR, slip=0.0)
                self.rival_evidence = max(weigh(cues, self._usual), self.rival_evidence - RIVAL_FADING)
        for look in self.looks(others) if others else ():
            self.memory.add_impostor(look)

    def forget_doubtful(self) -> None:
        """Undo what was learnt since it was last sure, which may be the thing that now hides the target."""
        self.locator = self._sure.branch()
        self.memory.settle()


def _apart(first: Pose, second: Pose) -> bool:
    return bool(overlap(first.upright, second.upright) < APART_BELOW)
