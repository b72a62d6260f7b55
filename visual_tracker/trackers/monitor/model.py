"""What is known of a target's appearance, and the evidence that it gives for a place in the current frame."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from visual_tracker.appearance.correlation import CorrelationModel, Fix
from visual_tracker.appearance.descriptors import Describer
from visual_tracker.trackers.monitor.evidence import Cues, weigh
from visual_tracker.trackers.monitor.gallery import Gallery
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

MEAN_RATE = 0.04
FIRST_PEAK = 0.5
"""The share of its response to the first frame that the filter is expected to give on the next ones."""
TRAIN_EVERY, REMEMBER_EVERY = 2, 5
FAST_FRAMES, FAST_ABOVE = 2, 2.5
SAME_PEAK, SAME_LIKENESS = 0.8, 0.9
APART_BELOW = 0.1
"""Overlap with the target."""
RIVALS = 2
RIVAL_FADING = 0.1
UNKNOWN_IMPOSTOR = 0.4
"""A rival is scored as it would be after changing its descriptor: as like the distractors as anything is."""


class Sighting(NamedTuple):
    fix: Fix
    descriptor: Array | None
    """None after the fast path."""
    cues: Cues
    evidence: float
    """The log odds that this is the target."""
    explained: bool = True
    """Whether the target's motion or the camera's accounts for its place."""

    @property
    def pose(self) -> Pose:
        return self.fix.pose


class TargetModel:
    def __init__(self, scene: Scene, box: Box, cells: int, colour_weight: float) -> None:
        self.scene = scene
        self.correlation = CorrelationModel(scene, box, cells, colour_weight)
        self.describer = Describer(box)
        self.first_descriptor = self.descriptors([Pose(box)])[0]
        self.gallery = Gallery(self.first_descriptor)
        self.distractor_evidence = -math.inf
        """The most that anything else has scored lately."""
        first = self.correlation.locate(Pose(box))
        self.mean = _cues(first)._replace(peak=FIRST_PEAK * first.peak)
        self._sure = self.correlation.branch()
        self._examined: Cues | None = None
        self._updates = self._examine_at = 0

    def descriptors(self, poses: Sequence[Pose]) -> Array:
        return self.describer.descriptors(self.scene, poses)

    def sight(self, near: Pose, guide: CorrelationModel | None = None, fast: bool = False) -> Sighting:
        """On the `fast` path, the last descriptor stands in while the filter and the colours are as they were then."""
        fix, last = self.correlation.locate(near, guide), self._examined
        if (
            not fast
            or last is None
            or self._updates >= self._examine_at
            or self.scene.since_light_step == 0
            or fix.peak < SAME_PEAK * last.peak
            or fix.likeness < SAME_LIKENESS * last.likeness
        ):
            return self._examine(fix)
        return self._weighed(fix, None, last)

    def _examine(self, fix: Fix) -> Sighting:
        descriptor = self.descriptors([fix.pose])[0]
        first, margin = self.gallery.compare(descriptor)
        return self._weighed(fix, descriptor, _cues(fix)._replace(first=first, margin=margin))

    def _weighed(self, fix: Fix, descriptor: Array | None, of_look: Cues) -> Sighting:
        outside = 1 - fix.pose.upright.visible_fraction(self.scene.width, self.scene.height)
        cues = _cues(fix)._replace(first=of_look.first, margin=of_look.margin, outside=outside)
        return Sighting(fix, descriptor, cues, weigh(cues, self.mean))

    def learn(self, sighting: Sighting, weight: float) -> None:
        """A weight of 1 says that this is surely the target."""
        self._updates += 1
        rate = weight * max(MEAN_RATE, 1 / (self._updates + 2))
        self.mean = Cues(*(old + rate * (new - old) for old, new in zip(self.mean, sighting.cues, strict=True)))
        if sighting.descriptor is not None:
            self.gallery.learn(sighting.descriptor, weight)
            self._examined = sighting.cues if weight == 1 and sighting.evidence > FAST_ABOVE else None
            self._examine_at = self._updates + FAST_FRAMES
        if self._updates % TRAIN_EVERY == 0:
            self.correlation.learn(sighting.fix, weight)
        if weight < 1:
            return
        if self._updates % TRAIN_EVERY == 0:
            self._sure = self.correlation.branch()
        if self._updates % REMEMBER_EVERY == 0:
            self.gallery.remember()

    def note_distractors(self, places: Sequence[Pose], target: Pose) -> None:
        """What is seen elsewhere while the target is in sight cannot be the target later. `places` are best first."""
        others = [place for place in places if _apart(place, target)]
        if not others:
            return
        descriptors = self.descriptors(others)
        for place, descriptor in list(zip(others, descriptors, strict=True))[:RIVALS]:
            fix = self.correlation.locate(place)
            if _apart(fix.pose, target):
                margin = self.gallery.best_match(descriptor) - UNKNOWN_IMPOSTOR
                rival = self._weighed(
                    fix, descriptor, _cues(fix)._replace(first=self.gallery.compare(descriptor).first, margin=margin)
                )
                self.distractor_evidence = max(rival.evidence, self.distractor_evidence - RIVAL_FADING)
        for descriptor in descriptors:
            self.gallery.add_distractor(descriptor)

    def roll_back(self) -> None:
        """Undo what was learnt since it was last sure, which may be the thing that now hides the target."""
        self.correlation = self._sure.branch()
        self.gallery.settle()
        self._examined = None


def _cues(fix: Fix) -> Cues:
    return Cues(fix.peak, fix.second_peak, fix.foreground, fix.likeness)


def _apart(first: Pose, second: Pose) -> bool:
    return bool(overlap(first.upright, second.upright) < APART_BELOW)
