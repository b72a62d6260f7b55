"""Getting a lost target back.

One candidate is followed from frame to frame, and each frame's search may replace it with a better one. The first
is whatever the tracker was following, and a branch of the filters goes on learning it, in case the target only changed
its look. Only the model from before the loss ever says whether a candidate is the target.
"""

from __future__ import annotations

import math

from visual_tracker.appearance.correlation import CorrelationModel
from visual_tracker.trackers.monitor.belief import Belief
from visual_tracker.trackers.monitor.locator import Locator
from visual_tracker.trackers.monitor.model import Sighting, TargetModel
from visual_tracker.trackers.monitor.motion import Motion
from visual_tracker.trackers.monitor.search import Search
from visual_tracker.vision.poses import Pose

GUIDE_WEIGHT = 0.5
HOPELESS_BELOW, PLAUSIBLE_ABOVE = -7.0, -1.0
CLEAR_OF_RIVALS = 2.0
"""A candidate that beats everything else that was seen by this much is plausible too."""
LOYALTY = 2.0
"""Evidence by which a new candidate must beat the first."""
GONE_ABOVE = 0.3
"""The share of the first candidate that is outside the image."""
DISTANCE_COST, MAX_DISTANCE_COST = 1.0, 1.5
ROAMING = 2.0
"""Target sides a second by which the region where it is expected widens."""
SHAPE_PULL = 0.1
"""Clutter bends a candidate's shape at random, so each frame pulls it back toward the target's by this share."""
SAME_PLACE = 0.5


class Wait:
    """Waits for the locator to be on the target again by itself."""

    guess = None

    def __init__(self, model: TargetModel, locator: Locator, expected: Motion) -> None:
        self._model, self._locator, self._expected = model, locator, expected
        self._belief = Belief()

    def step(self, elapsed: float) -> Sighting | None:
        sighting = self._locator.locate(self._expected, elapsed)
        self._expected.restart(sighting.pose)
        self._belief.add(sighting.evidence)
        return sighting if self._belief.verified(self._model.distractor_evidence) else None


class Recovery:
    def __init__(
        self,
        model: TargetModel,
        locator: Locator,
        expected: Motion,
        search: Search,
        start: Pose,
        guide: CorrelationModel | None,
    ) -> None:
        """`guide` has learnt whatever was followed into the loss."""
        self._model, self._locator, self._expected, self._search = model, locator, expected, search
        self._motion = Motion(model.scene, start)
        self.guide = guide
        self.belief = Belief()
        self._unseen = 0.0
        search.restart()

    @property
    def guess(self) -> Pose | None:
        """The candidate's pose, if that is a better guess than the target's last motion gives."""
        plausible = self.belief.evidence > min(PLAUSIBLE_ABOVE, self._model.distractor_evidence + CLEAR_OF_RIVALS)
        return self._motion.pose if self.guide or plausible else None

    def step(self, elapsed: float) -> Sighting | None:
        """Look in the current frame, and return the target if it has been verified."""
        self._unseen += elapsed
        for motion in (self._expected, self._motion):
            motion.follow_jerk()
        self._expected.coast(elapsed)
        expected = self._expected.pose
        candidate = self._follow(expected, elapsed)
        evidence = candidate.evidence - (0.0 if self.guide else self._distance_cost(candidate.pose, expected))
        self.belief.add(evidence)
        if self.belief.evidence < HOPELESS_BELOW or candidate.cues.outside > GONE_ABOVE:
            self.guide = None

        if other := self._best_elsewhere(candidate.pose, expected):
            challenge = other.evidence - self._distance_cost(other.pose, expected)
            if self._gives_way(other, challenge - max(self.belief.evidence, evidence)):
                candidate, self.guide, self.belief = other, None, Belief()
                self.belief.add(challenge)
                self._motion.restart(candidate.pose)

        if self.guide:
            self.guide.learn(candidate.fix, GUIDE_WEIGHT)
        if self.belief.verified(self._model.distractor_evidence, self._unseen if self.guide else math.inf):
            self._model.correlation = self.guide or self._model.correlation
            return candidate
        if self.guess:
            self._motion.pose = self._locator.refit(self._motion.pose, 0.0)
        return None

    def _follow(self, expected: Pose, elapsed: float) -> Sighting:
        near = self._motion.expected(elapsed).shaped_toward(expected, SHAPE_PULL)
        candidate = self._model.sight(near, self.guide)
        self._motion.observe(candidate.pose, elapsed)
        return candidate

    def _gives_way(self, other: Sighting, margin: float) -> bool:
        """The first candidate may be the target in a new look, so it is not given up for mere clutter."""
        return margin > LOYALTY and other.evidence > PLAUSIBLE_ABOVE if self.guide else margin > 0

    def _best_elsewhere(self, candidate: Pose, expected: Pose) -> Sighting | None:
        """Looks are cheap, so they choose the one place in the next tile that is worth a full sighting."""
        places = [each for each in self._search.next_places(expected) if each[1].distance(candidate) > SAME_PLACE]
        if not places:
            return None
        looks = self._model.descriptors([pose for _, pose in places])
        merits = {
            pose: score + self._model.gallery.compare(look).margin
            for (score, pose), look in zip(places, looks, strict=True)
        }
        return self._model.sight(max(merits, key=merits.__getitem__))

    def _distance_cost(self, pose: Pose, expected: Pose) -> float:
        surprise = math.log1p(expected.distance(pose) / (1 + ROAMING * self._unseen))
        return min(DISTANCE_COST * surprise, MAX_DISTANCE_COST)
