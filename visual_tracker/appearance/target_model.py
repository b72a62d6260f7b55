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
GLANCES, GLANCE_ABOVE = 2, 2.5
SAME_PEAK, SAME_LIKENESS = 0.8, 0.9
APART_BELOW = 0.1
"""Overlap with the target."""
RIVALS = 2
RIVAL_FADING = 0.1
UNKNOWN_IMPOSTOR = 0.4
"""A rival is scored as it would be after changing its look: as like the impostors as anything is."""


class Sighting(NamedTuple):
    fix: Fix
    look: Array | None
    """None after a mere glance."""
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
        self.usual = first.cues._replace(peak=FIRST_PEAK * first.cues.peak)
        self._backdrop = Backdrop(first.sample.pixels, first.box)
        self._sure = self.locator.branch()
        self._examined: Cues | None = None
        self._lessons = self._examine_at = 0

    def looks(self, poses: Sequence[Pose]) -> Array:
        return self.portraits.looks(self.portraits.take(self.scene, poses))

    def sight(self, near: Pose, guide: Locator | None = None) -> Sighting:
        return self._examine(self.locator.locate(near, guide))

    def glance(self, near: Pose) -> Sighting:
        """As `sight`, but while the filter and the colours are as at the last sure sighting, its look stands in."""
        fix, last = self.locator.locate(near), self._examined
        if (
            last is None
            or self._lessons >= self._examine_at
            or self.scene.since_light_step == 0
            or fix.cues.peak < SAME_PEAK * last.peak
            or fix.cues.likeness < SAME_LIKENESS * last.likeness
        ):
            return self._examine(fix)
        return self._weighed(fix, None, last)

    def _examine(self, fix: Fix) -> Sighting:
        look = self.looks([fix.pose])[0]
        first, lead = self.memory.compare(look)
        slip = self._backdrop.slip(fix.sample.pixels, fix.box)
        return self._weighed(fix, look, fix.cues._replace(first=first, lead=lead, slip=slip))

    def _weighed(self, fix: Fix, look: Array | None, of_look: Cues) -> Sighting:
        outside = 1 - fix.pose.upright.visible_fraction(self.scene.width, self.scene.height)
        cues = fix.cues._replace(first=of_look.first, lead=of_look.lead, slip=of_look.slip, outside=outside)
        return Sighting(fix, look, cues, weigh(cues, self.usual))

    def learn(self, sighting: Sighting, weight: float) -> None:
        """A weight of 1 says that this is surely the target."""
        self._lessons += 1
        rate = weight * max(USUAL_RATE, 1 / (self._lessons + 2))
        self.usual = Cues(*(old + rate * (new - old) for old, new in zip(self.usual, sighting.cues, strict=True)))
        if sighting.look is not None:
            self.memory.learn(sighting.look, weight)
            self._examined = sighting.cues if weight == 1 and sighting.evidence > GLANCE_ABOVE else None
            self._examine_at = self._lessons + GLANCES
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
        if not others:
            return
        looks = self.looks(others)
        for place, look in list(zip(others, looks, strict=True))[:RIVALS]:
            fix = self.locator.locate(place)
            if _apart(fix.pose, target):
                lead = self.memory.best_match(look) - UNKNOWN_IMPOSTOR
                rival = self._weighed(fix, look, fix.cues._replace(first=self.memory.compare(look).first, lead=lead))
                self.rival_evidence = max(rival.evidence, self.rival_evidence - RIVAL_FADING)
        for look in looks:
            self.memory.add_impostor(look)

    def forget_doubtful(self) -> None:
        """Undo what was learnt since it was last sure, which may be the thing that now hides the target."""
        self.locator = self._sure.branch()
        self.memory.settle()
        self._examined = None


def _apart(first: Pose, second: Pose) -> bool:
    return bool(overlap(first.upright, second.upright) < APART_BELOW)
