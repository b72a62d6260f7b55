"""What is known of a target's appearance, and the evidence that it gives for a place in the current frame."""

from __future__ import annotations

import collections
import math
from typing import NamedTuple

from visual_tracker.appearance.correlation import CorrelationModel, Fix
from visual_tracker.trackers.monitor.cues.colour import ColourCue
from visual_tracker.trackers.monitor.cues.identity import IdentityCue, Likeness
from visual_tracker.trackers.monitor.cues.response import ResponseCue
from visual_tracker.trackers.monitor.cues.scenery import SceneryCue
from visual_tracker.trackers.monitor.evidence import Terms, learning_weight, weigh
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

IDENTITY_SAY = 2.0
"""In the choice among a window's peaks."""
CONTENDER_ABOVE = 0.5
"""The share of the best peak's score from which a third peak is looked at."""
MEAN_TIME, TRAIN_EVERY, SUSPECT = 1.0, 0.06, 0.2
"""Seconds."""
FAST_FOR, FAST_ABOVE = 0.12, 1.7
"""Seconds for which a sighting with this much evidence may stand in for the next ones."""
SAME_PEAK, SAME_FOREGROUND, UNCONTESTED = 0.8, 0.85, 0.7


class Sighting(NamedTuple):
    fix: Fix
    neighbours: list[Pose]
    """The window's other peaks."""
    likeness: Likeness
    colour: float
    terms: Terms
    evidence: float
    """The log odds that this is the target."""
    examined: bool = True
    """False on the fast path, where all but the fix are an earlier sighting's."""
    located: bool = True
    """False where even the fix is an earlier one, moved. It then holds nothing new to learn."""
    surprise: float = 0.0
    """Target sides from any place that its motion or the camera's accounts for."""

    @property
    def pose(self) -> Pose:
        return self.fix.pose


class TargetModel:
    def __init__(self, scene: Scene, box: Box, cells: int, colour_weight: float) -> None:
        self.scene, pose = scene, Pose(box)
        self.correlation = CorrelationModel(scene, box, cells, colour_weight)
        first = self.correlation.locate(pose)[0]
        self.identity = IdentityCue(scene, pose)
        self.colour = ColourCue(self.correlation.likeness(first), first.foreground)
        self._response, self._scenery = ResponseCue(first), SceneryCue(scene, pose)
        self._sure = collections.deque([(0.0, self.correlation.branch())])
        self._stand_in: Sighting | None = None
        self._updates, self._train_at, self._examine_at = 0, 0.0, 0.0

    def sight(
        self, near: Pose, guide: CorrelationModel | None = None, *, followed: bool = True, fast: bool = False
    ) -> Sighting:
        """The likeliest place around `near`, which is where the target was `followed` to, or else where a search led.

        The `fast` path skips the cues while nothing seems to have changed.
        """
        fixes = self.correlation.locate(near, guide)
        if fast and self._stand_in and self._is_unchanged(fixes, self._stand_in.fix):
            return self._stand_in._replace(fix=fixes[0], evidence=weigh(self._stand_in.terms), examined=False)
        fixes = fixes[:2] + [fix for fix in fixes[2:] if fix.score > CONTENDER_ABOVE * fixes[0].score]
        best, likeness = self.identity.choose([fix.pose for fix in fixes], [fix.score for fix in fixes], IDENTITY_SAY)
        fix = fixes.pop(best)
        colour, box = self.correlation.likeness(fix), fix.pose.upright
        inside = box.clipped(self.scene.width, self.scene.height)
        terms = {
            "bias": 1.0,
            **self._response.read(fix, self.scene.time if followed else math.inf),
            "outside_across": inside.width / box.width - 1,
            "outside_down": inside.height / box.height - 1,
            **self.colour.read(colour),
            **self.identity.read(likeness),
            **self._scenery.read(fix.pose),
        }
        return Sighting(fix, [other.pose for other in fixes], likeness, colour, terms, weigh(terms))

    def learn(self, sighting: Sighting, elapsed: float) -> float:
        """Learn from a claimed sighting as far as it is clean, and return that weight. 1 means sure."""
        now, fix = self.scene.time, sighting.fix
        weight = learning_weight(sighting.evidence) * self.identity.cleanness(sighting.likeness)
        self._updates += 1
        rate = weight * max(1 - math.exp(-elapsed / MEAN_TIME), 1 / (self._updates + 2))
        self._response.learn(fix, rate)
        self.colour.learn(sighting.colour, fix.foreground, rate)
        self.identity.learn(sighting.likeness, rate)
        if weight and sighting.located and now >= self._train_at:
            self._train_at = now + TRAIN_EVERY
            self.correlation.learn(fix, weight)
            if weight == 1:
                self._sure.append((now, self.correlation.branch()))
            while len(self._sure) > 1 and self._sure[1][0] <= now - SUSPECT:
                self._sure.popleft()
        if not weight:
            self._scenery.doubt(fix.pose)
        if sighting.examined:
            self.identity.note_neighbour(sighting.likeness)
            self._stand_in, self._examine_at = sighting if sighting.evidence > FAST_ABOVE else None, now + FAST_FOR
            if weight == 1:
                self.identity.remember(sighting.likeness, fix.pose, sighting.neighbours)
                self._scenery.remember(fix.pose)
        return weight

    def roll_back(self) -> None:
        """Undo what was learnt just before a loss, which may be the thing that now hides the target."""
        self._sure = collections.deque([self._sure[0]])
        self.correlation, self._stand_in = self._sure[0][1].branch(), None
        self.identity.roll_back(self.scene.time - SUSPECT)

    def _is_unchanged(self, fixes: list[Fix], last: Fix) -> bool:
        best, second = fixes[:2]
        return (
            self.scene.time < self._examine_at
            and self.scene.since_light_step > 0
            and best.peak > SAME_PEAK * last.peak
            and best.foreground > SAME_FOREGROUND * last.foreground
            and second.score < UNCONTESTED * best.score
        )
