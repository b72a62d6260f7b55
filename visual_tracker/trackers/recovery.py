"""Getting a lost target back.

One lead is followed from frame to frame, and each frame's search may replace it with a better one. The first lead is
whatever the tracker was following, and a branch of the locator goes on learning it, in case the target only changed
its look. Only the model from before the loss ever says whether a lead is the target.
"""

from __future__ import annotations

import math

from visual_tracker.appearance.locator import Locator
from visual_tracker.appearance.shape import ShapeModel
from visual_tracker.appearance.target_model import Sighting, TargetModel
from visual_tracker.trackers.detector import Belief
from visual_tracker.trackers.motion import Motion
from visual_tracker.trackers.search import Search
from visual_tracker.vision.poses import Pose

GUIDE_WEIGHT = 0.5
HOPELESS_BELOW, PLAUSIBLE_ABOVE = -5.0, -1.0
SHOWM = 2.0
LOYALTY = 1.5
"""Evidence by which a new lead must beat the first."""
DISTANCE_COST, MAX_DISTANCE_COST = 1.0, 1.5
ROAMING = 2.0
"""Target sides a second by which the region where it is expected widens."""
MAX_RESIZING = math.log(2.2)
SAME_PLACE = 0.5


class Recovery:
    def __init__(
        self, model: TargetModel, shapes: ShapeModel, search: Search, start: Pose, guide: Locator | None
    ) -> None:
        """`guide` has learnt up to the loss; without one, the stream broke and nothing was being followed."""
        self._model, self._shapes, self._search = model, shapes, search
        self._motion = Motion(model.scene, start)
        self.guide = guide
        self.belief = Belief()
        self._unseen = 0.0
        search.restart()

    @property
    def guess(self) -> Pose | None:
        """The lead's pose, if that is a better guess than the target's last motion gives."""
        return self._motion.pose if self.guide or self.belief.evidence > min(PLAUSIBLE_ABOVE, self._model.rival_evidence + SHOWM) else None

    def step(self, expected: Pose, elapsed: float) -> Sighting | None:
        """Look in the current frame, and return the target if it has been verified."""
        self._unseen += elapsed
        lead = self._follow(expected, elapsed)
        evidence = lead.evidence - (0.0 if self.guide else self._distance_cost(lead.pose, expected))
        self.belief.add(evidence)
        if self.belief.evidence < HOPELESS_BELOW:
            self.guide = None

        if other := self._best_elsewhere(lead.pose, expected):
            challenge = other.evidence - self._distance_cost(other.pose, expected)
            if challenge > max(self.belief.evidence, evidence) + (LOYALTY if self.guide else 0.0):
                lead, self.guide, self.belief = other, None, Belief()
                self.belief.add(challenge)
                self._motion.restart(lead.pose)

        if self.guide:
            self.guide.learn(lead.fix, GUIDE_WEIGHT)
        if self.belief.verified(self._model.rival_evidence, self._unseen if self.guide else math.inf):
            return lead
        self._motion.pose = self._shapes.refit(self._motion.pose, 0.0)
        return None

    def _follow(self, expected: Pose, elapsed: float) -> Sighting:
        near = self._motion.expected(elapsed)
        if abs(math.log(near.box.side / expected.box.side)) > MAX_RESIZING:
            near = expected.at(*near.box.centre)
        lead = self._model.sight(near, self.guide)
        self._motion.observe(lead.pose, elapsed)
        return lead

    def _best_elsewhere(self, lead: Pose, expected: Pose) -> Sighting | None:
        """Looks are cheap, so they choose the one place in the next tile that is worth a full sighting."""
        places = [each for each in self._search.next_places(expected) if lead.distance(each[1]) > SAME_PLACE]
        if not places:
            return None
        looks = self._model.looks([pose for _, pose in places])
        merits = {
            pose: score + self._model.memory.compare(look).lead for (score, pose), look in zip(places, looks, strict=True)
        }
        return self._model.sight(max(merits, key=merits.__getitem__))

    def _distance_cost(self, pose: Pose, expected: Pose) -> float:
        surprise = math.log1p(expected.distance(pose) / (1 + ROAMING * self._unseen))
        return min(DISTANCE_COST * surprise, MAX_DISTANCE_COST)
