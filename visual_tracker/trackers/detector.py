"""The shared interference detector: whether to claim a sighting, how much to learn from it, and what to report.

It takes more evidence to claim a lost target again than to keep one, because a confident wrong box is the worst fault.
"""

from __future__ import annotations

import math

from visual_tracker.appearance.occlusion import OcclusionMap
from visual_tracker.appearance.target_model import Sighting, TargetModel
from visual_tracker.appearance.views import Views
from visual_tracker.trackers.result import Interference, Result, State
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.poses import Pose

LOSE_BELOW = -1.5
LEARN_FROM, LEARN_FULLY = -2.0, 1.0
DISTURBED_BELOW = 0.8
UNBROKEN_BAR, LOWEST_BAR, HIGHEST_BAR = -0.3, 0.2, 2.5
ABOVE_RIVALS, AT_ONCE, FIRST_DOUBT = 1.5, 1.5, 0.7
"""These are all evidence, in log odds."""
BELIEF_RATE = 0.3
UNBROKEN_FOR = 2.0
"""Seconds after which having been followed ever since the loss no longer speaks for a lead."""

RELIT_FOR = 0.5
"""Seconds for which a step in the light is reported."""
LARGE_MOTION = 0.8
"""Target sides in one frame."""
IN_VIEW_ABOVE = 0.8
WHOLE_BELOW, OCCLUDED_ABOVE = 0.2, 0.4
LEAST_CLEARNESS = 0.2
COVER_COST = 2.0
EDGE_MARGIN = 1.3
"""A target that vanishes with a box this much larger cut by the image's edge has probably left."""


class Belief:
    """The evidence for one lead on a lost target, over the frames in which it has been followed."""

    def __init__(self) -> None:
        self.evidence = self._latest = -math.inf

    def add(self, evidence: float) -> None:
        before = self.evidence if self.evidence > -math.inf else min(evidence, LOWEST_BAR) - FIRST_DOUBT
        self.evidence, self._latest = before + BELIEF_RATE * (evidence - before), evidence

    def verified(self, rival_evidence: float, unbroken_for: float) -> bool:
        """The bar is higher where there are look-alikes, and lower for what was followed all through a short loss."""
        bar = bar_for(rival_evidence)
        eased = UNBROKEN_BAR + (bar - UNBROKEN_BAR) * min(unbroken_for / UNBROKEN_FOR, 1.0)
        return self._latest > bar + AT_ONCE or min(self.evidence, self._latest) > eased


class Detector:
    def __init__(self, model: TargetModel, box: Box) -> None:
        self.model = model
        self.lost = False
        self._covered = 0.0
        self._views = Views(model.scene, Pose(box))
        self._occlusion = OcclusionMap(model.first_look)
        self._last = Pose(box)
        self._left_view = False

    @property
    def clearness(self) -> float:
        """1 for a target that was last seen whole, falling as more of it is covered."""
        return max(1 - max(self._covered - WHOLE_BELOW, 0.0) / OCCLUDED_ABOVE, LEAST_CLEARNESS)

    def keeps(self, sighting: Sighting) -> bool:
        """Whether to go on claiming the target. What is left of one that is being covered must be more convincing."""
        return sighting.evidence > LOSE_BELOW + COVER_COST * (1 - self.clearness)

    def lose(self) -> None:
        if not self.lost:
            self.lost, self._left_view = True, False
            self.model.forget_doubtful()

    def claim(self, pose: Pose, sighting: Sighting) -> Result:
        """Report the target at `pose`, on the strength of the sighting."""
        evidence = sighting.evidence
        scene, weight, box = self.model.scene, learning_weight(evidence), pose.upright
        view_scores, relit = self._views.update(scene, sighting.pose, weight)
        self._covered = covered = self._occlusion.update(sighting.look, weight)
        relit = relit or scene.since_light_step < RELIT_FOR
        leaving = box.visible_fraction(scene.width, scene.height) < IN_VIEW_ABOVE
        interference = Interference(
            occlusion=covered > OCCLUDED_ABOVE and not relit and not leaving,
            illumination=relit,
            large_motion=self._last.distance(pose) > LARGE_MOTION,
            out_of_view=leaving,
            occluded_fraction=covered,
            view_scores=view_scores,
        )
        self.lost, self._last = False, pose
        state = State.INTERFERED if interference.causes or evidence < DISTURBED_BELOW else State.TRACKING
        return Result(box, state, _chance(evidence), interference)

    def admit(self, box: Box, expected: Pose) -> Result:
        """Report the target as lost, with `box` as the guess. `expected` is where its motion would have taken it."""
        self.lose()
        scene = self.model.scene
        self._left_view |= expected.upright.grown(EDGE_MARGIN).visible_fraction(scene.width, scene.height) < 0.9
        relit = scene.since_light_step < RELIT_FOR or scene.is_blind
        moved = self._last.distance(expected) > LARGE_MOTION
        covered = not (self._left_view or relit)
        view_scores, _ = self._views.update(scene, expected, 0.0)
        self._last = expected
        interference = Interference(covered, relit, moved, self._left_view, 1.0 if covered else math.nan, view_scores)
        return Result(box, State.LOST, 0.1, interference)


def bar_for(rival_evidence: float) -> float:
    """The evidence that a new lead needs."""
    return min(max(rival_evidence + ABOVE_RIVALS, LOWEST_BAR), HIGHEST_BAR)


def learning_weight(evidence: float) -> float:
    return min(max((evidence - LEARN_FROM) / (LEARN_FULLY - LEARN_FROM), 0.0), 1.0)


def _chance(evidence: float) -> float:
    return 1 / (1 + math.exp(-0.6 * evidence))
