"""Looks for a saved target in a new stream, at every place and size, at a fixed cost for each frame.

A sweep of tiles proposes places. Two candidates are followed from frame to frame, and their boxes refined: the leader,
and a challenger that gets a few frames to beat it. The leader is the target once its evidence has stayed high, and
clearly above that of anything else in view.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from visual_tracker.trackers.memory.recogniser import Recogniser, Sighting
from visual_tracker.trackers.memory.saved_target import SavedTarget
from visual_tracker.trackers.memory.sweep import Sweep
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.poses import Pose

SAME_ABOVE = 0.55
"""The overlap of two boxes on one thing. Below it, one may be a part and the other the whole."""
WAITING, STALING = 4, 0.5
"""Proposals that wait for a turn as the challenger, and the evidence that they lose with each frame."""
HOPELESS_BELOW = -5.0
"""Evidence of a proposal that is not worth the cost of a turn."""
TRIAL_FRAMES, TRIAL_WITHIN = 3, 2.5
"""A challenger's frames, and the evidence by which it may trail the leader after the first."""
SMOOTHING = 0.4
"""The newest frame's share in a belief."""
SETTLED_WITHIN = 0.5
FRAMES_TO_VERIFY, TAKE_ABOVE = 3, 0.0
UNSEEN_DOUBT = 3.0
"""More evidence that it takes while something better may be in a tile that has not been searched."""
WARINESS, WARY_FRAMES = 0.4, 150
"""The bar rises with the logarithm of the wait, since each passer-by is another chance of a false match."""
LEAD, RIVAL_FADING = 1.5, 0.03
"""Evidence: by which the leader must beat anything else, and that such a rival loses with each frame."""


class Candidate(NamedTuple):
    sighting: Sighting
    frames: int
    belief: float
    """The running mean of its evidence."""
    before: Sighting

    @property
    def box(self) -> Box:
        return self.sighting.pose.box

    @property
    def is_settled(self) -> bool:
        """False while its box still gains by changing size. A box that is too small makes the range too long."""
        is_resized = self.sighting.pose.reshaping(self.before.pose) > 0.01
        return not is_resized or self.sighting.evidence < self.before.evidence + SETTLED_WITHIN


class Lookout:
    def __init__(self, target: SavedTarget, frame: Image) -> None:
        self.recogniser = recogniser = Recogniser([picture.opened() for picture in target.pictures], frame)
        height, width = frame.shape[:2]
        self._sweep = Sweep(recogniser.shape, recogniser.correlation.window.target, width, height)
        self.guess = Pose(recogniser.shape).at(width / 2, height / 2).box.clipped(width, height)
        """A box to report meanwhile."""
        self.candidates: list[Candidate] = []
        """Those of the last frame, the leader first."""
        self._waiting: list[Sighting] = []
        self._offered: Sequence[Box] = ()
        self._rival = -math.inf
        self._frames = 0

    def offer(self, boxes: Sequence[Box]) -> None:
        """A detector's boxes, which are looked at in the next frame."""
        self._offered = boxes

    def look(self, image: Image) -> Box | None:
        """The target's box, if it has been verified in this frame."""
        self.recogniser.show(image)
        self._frames += 1
        self._rival -= RIVAL_FADING
        candidates = [followed for each in self._survivors() if (followed := self._followed(each))]
        self._gather_proposals(candidates)
        if len(candidates) < 2 and self._waiting and (first := self.recogniser.sight(self._waiting.pop(0).pose)):
            candidates.append(Candidate(first, 1, first.evidence, first))
        self.candidates = _ranked(candidates)
        if not candidates:
            return None
        leader, *others = self.candidates
        self._rival = max([self._rival, *(each.belief for each in others if not overlap(each.box, leader.box))])
        is_sure = min(leader.belief, leader.sighting.evidence) > self._bar()
        return leader.box if is_sure and leader.is_settled and leader.frames >= FRAMES_TO_VERIFY else None

    def _bar(self) -> float:
        doubt = UNSEEN_DOUBT * self._sweep.unseen + WARINESS * math.log1p(self._frames / WARY_FRAMES)
        return max(TAKE_ABOVE + doubt, self._rival + LEAD)

    def _survivors(self) -> list[Candidate]:
        leader, others = self.candidates[:1], self.candidates[1:]
        return leader + [
            each
            for each in others
            if each.frames < TRIAL_FRAMES and each.belief > leader[0].belief - TRIAL_WITHIN / each.frames
        ]

    def _followed(self, candidate: Candidate) -> Candidate | None:
        sighting, frames = self.recogniser.sight(candidate.sighting.pose), candidate.frames + 1
        if not sighting:
            return None
        change = max(SMOOTHING, 1 / frames) * (sighting.evidence - candidate.belief)
        return Candidate(sighting, frames, candidate.belief + change, candidate.sighting)

    def _gather_proposals(self, candidates: Sequence[Candidate]) -> None:
        proposals = [each._replace(evidence=each.evidence - STALING) for each in self._waiting]
        proposals += [each for tile in self._sweep.next_tiles() for each in self.recogniser.scan(*tile)]
        proposals += self.recogniser.glance(self._offered)
        self._offered = ()
        fresh = [
            each
            for each in proposals
            if each.evidence > HOPELESS_BELOW
            and all(overlap(each.pose.box, candidate.box) < SAME_ABOVE for candidate in candidates)
        ]
        self._waiting = sorted(fresh, key=lambda each: -each.evidence)[:WAITING]


def _ranked(candidates: list[Candidate]) -> list[Candidate]:
    """Best first. Two that have come onto one thing are the elder, at the better box."""
    if len(candidates) == 2 and overlap(candidates[0].box, candidates[1].box) > SAME_ABOVE:
        better = max((each.sighting for each in candidates), key=lambda each: each.evidence)
        return [candidates[0]._replace(sighting=better)]
    return sorted(candidates, key=lambda each: -each.belief)
