"""Puts the monitor's decision into a result: its state, its confidence, and the names of what disturbs the target."""

from __future__ import annotations

import math

from visual_tracker.trackers.monitor.evidence import Terms, learning_weight, ramp, weigh
from visual_tracker.trackers.monitor.model import Sighting, TargetModel
from visual_tracker.trackers.monitor.reporting.occlusion import OcclusionMap
from visual_tracker.trackers.monitor.reporting.views import Views
from visual_tracker.trackers.result import Interference, Result, State
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.poses import Pose

DISTURBED_BELOW = 0.4
"""Evidence, in log odds."""
LOST_CHANCE = 0.1
HOPELESS_BELOW, SURE_ABOVE = -5.0, 1.0
"""More evidence than this says that it is the target, but no more about how well the box fits."""

CATCH_UP_BETWEEN = (0.07, 0.15)
"""Seconds."""
RELIT_FOR = 0.5
"""Seconds for which a step in the light is reported."""
LARGE_MOTION = 0.8
"""Target sides in one frame."""
IN_VIEW_ABOVE = 0.8
OCCLUDED_ABOVE = 0.4
EDGE_MARGIN = 1.5
"""A target that vanishes where a box this much larger meets the edge may have left, or may be covered."""


class Reporter:
    def __init__(self, model: TargetModel, pose: Pose) -> None:
        self._model = model
        self._covered, self._view_scores, self._relit = 0.0, (1.0, 1.0, 1.0), False
        self._views = Views(model.scene, pose)
        self._occlusion = OcclusionMap(model.identity.describer.descriptors(model.scene, [pose])[0])
        self._last, self._examined_at = pose, 0.0
        self._left_view = self._at_edge = False

    def claim(self, pose: Pose, sighting: Sighting) -> Result:
        """Report the target at `pose`, on the strength of the sighting."""
        evidence = sighting.evidence
        scene, weight, box = self._model.scene, learning_weight(evidence), pose.upright
        if sighting.examined:
            # The longer the fast path has stood in, the more there is to catch up with.
            weight *= 1 + ramp(scene.time - self._examined_at, *CATCH_UP_BETWEEN)
            self._examined_at = scene.time
            self._view_scores, self._relit = self._views.update(scene, sighting.pose, weight)
            at_most = self._model.colour.most_covered(sighting.colour, sighting.fix.foreground)
            self._covered = self._occlusion.update(sighting.likeness.texture, weight, at_most)
        relit = self._relit or scene.since_light_step < RELIT_FOR
        self._left_view = self._at_edge = False
        self._note_edge(box)
        leaving = self._left_view
        interference = Interference(
            occlusion=self._covered > OCCLUDED_ABOVE and not relit and not leaving,
            illumination=relit,
            large_motion=self._last.distance(pose) > LARGE_MOTION,
            out_of_view=leaving,
            occluded_fraction=self._covered,
            view_scores=self._view_scores,
        )
        self._last = pose
        state = State.INTERFERED if interference.causes or evidence < DISTURBED_BELOW else State.TRACKING
        chance = 1 / (1 + math.exp(-weigh(confidence_terms(sighting))))
        return Result(box, state, chance, interference)

    def admit(self, box: Box, expected: Pose) -> Result:
        """Report the target as lost, with `box` as the guess. `expected` is where its motion would have taken it."""
        scene = self._model.scene
        self._note_edge(expected.upright)
        relit = scene.since_light_step < RELIT_FOR or scene.is_blind
        moved = self._last.distance(expected) > LARGE_MOTION
        covered = not (self._left_view or relit)
        view_scores, _ = self._views.update(scene, expected, 0.0)
        self._last = expected
        interference = Interference(covered, relit, moved, self._at_edge, 1.0 if covered else math.nan, view_scores)
        return Result(box, State.LOST, LOST_CHANCE, interference)

    def _note_edge(self, box: Box) -> None:
        """These hold until the next claim, because the box of a tracker that has lost its target wanders."""
        width, height = self._model.scene.width, self._model.scene.height
        self._at_edge |= not math.isclose(box.grown(EDGE_MARGIN).visible_fraction(width, height), 1.0)
        self._left_view |= box.visible_fraction(width, height) < IN_VIEW_ABOVE


def confidence_terms(sighting: Sighting) -> Terms:
    """Their weighted sum is the log odds that the box overlaps the target by more than 0.5."""
    youth = weigh({"young": sighting.terms["young"]})
    return {
        "confidence_bias": 1.0,
        "confidence_evidence": min(max(sighting.evidence - youth, HOPELESS_BELOW), SURE_ABOVE),
        "confidence_young": sighting.terms["young"],
        "confidence_first_texture": sighting.likeness.by_texture.first,
        "confidence_foreground": sighting.fix.foreground,
        "confidence_whole": sighting.terms["outside_across"] + sighting.terms["outside_down"],
    }
