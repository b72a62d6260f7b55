"""Joins `fusion`'s own locator with a partner. Each keeps its own track, so that one's mistake is not both's.

The filter is the more exact on a rigid target, and tells one person from another. The partner follows a target that
bends and turns. The reported box lies between theirs, and the filter is corrected only once it has strayed.
"""

from __future__ import annotations

import cmath
import dataclasses
import math

from visual_tracker.trackers.fusion.partner import CLEAR_ABOVE, SAME_ABOVE, Partner
from visual_tracker.trackers.monitor.evidence import ramp, weigh
from visual_tracker.trackers.monitor.locator import Locator
from visual_tracker.trackers.monitor.model import Sighting, TargetModel
from visual_tracker.trackers.monitor.motion import Motion
from visual_tracker.trackers.result import Result
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.poses import Pose

DOUBT_BELOW, PLAUSIBLE_ABOVE = 1.0, 0.0
"""The monitor's evidence."""
VOUCHING, GUESS_ABOVE = (3.0, 7.0), 0.0
"""The partner's log odds: between which its word comes to count, and over which it gives a lost target's box."""
NO_CROWD = (0.3, 0.2)
"""The monitor's crowding, between which the target comes to be alone."""
EDGE_MARGIN = 1.3
"""A target is at the picture's side when a box this much larger meets it."""
VETO, VETO_GAPS = 3.0, (2.0, 8.0)
"""Evidence that the filter's place loses as the partner rates it lower than its own, by these log odds."""
SAY_BIAS, SAY_OF_ODDS, SAY_OF_PEAK, SAY_OF_DISTRACTOR = 1.0, 0.25, -10.0, -0.2
"""The partner's share in the box is a logistic function of these three."""
STRAYING = (0.72, 0.45)
"""Overlaps of the two boxes, between which the filter comes to be corrected."""
REFIT_BELOW = 0.4
"""A correction by a larger share than this takes the place of the filter's own refit."""
STEADY_ABOVE, REST_BELOW, REST = 0.85, 0.8, 0.09
"""The partner rests for these seconds while it is this steady and has less than this share, or sees nothing."""
SHORTENING_SLACK, WIDENING_SLACK = 0.1, 0.15
"""Logarithms."""


class JointLocator(Locator):
    def __init__(self, model: TargetModel, own: Locator, partner: Partner) -> None:
        self._model, self._scene, self._own, self._partner = model, model.scene, own, partner
        self._place, self._first_aspect = complex(*partner.box.centre), partner.box.width / partner.box.height
        self._look_at = self._say = self._correction = self._vouching = 0.0

    def locate(self, motion: Motion, elapsed: float) -> Sighting:
        sighting = self._own.locate(motion, elapsed)
        in_doubt = sighting.evidence < DOUBT_BELOW
        step = complex(*(motion.expected(elapsed) if in_doubt else sighting.pose).box.centre) - self._place
        self._partner.carry(step.real, step.imag)
        if in_doubt or self._scene.time >= self._look_at:
            self._partner.look(wide=in_doubt)
            sighting = self._joined(sighting) or sighting
        else:
            sighting = _vouched(sighting, self._vouching)
        self._place = complex(*sighting.pose.box.centre)
        return sighting

    def pursue(self, candidate: Sighting, unbroken: bool) -> Sighting | None:
        partner, now = self._partner, self._scene.time
        partner.is_unbroken &= unbroken
        if not partner.is_unbroken and candidate.evidence > PLAUSIBLE_ABOVE:
            partner.restart(candidate.pose.upright, is_claimed=False)
        elif now > partner.looked_at + (0.0 if partner.log_odds > GUESS_ABOVE else REST):
            partner.look(wide=True)
        return self._joined(candidate) if self._word() else None

    def refit(self, pose: Pose, weight: float) -> Pose:
        if self._correction > REFIT_BELOW:
            return pose
        refitted = self._own.refit(pose, weight)
        is_covered = self._partner.is_unbroken and self._is_covered(pose.upright)
        return pose if is_covered and _is_truncated(refitted.upright, pose.upright, slack=0.0) else refitted

    def reseed(self, pose: Pose) -> None:
        self._own.reseed(pose)
        self._place, self._look_at = complex(*pose.box.centre), 0.0
        if not self._partner.is_unbroken or overlap(self._partner.box, pose.upright) < SAME_ABOVE:
            self._partner.restart(pose.upright)

    def amend(self, result: Result) -> Result:
        partner = self._partner
        if not result.found:
            return dataclasses.replace(result, box=partner.box) if partner.log_odds > GUESS_ABOVE else result
        if not partner.is_unbroken:
            partner.restart(result.box)
        return dataclasses.replace(result, box=self._toward_partner(result.box, self._say))

    def _joined(self, sighting: Sighting) -> Sighting | None:
        """The sighting as the partner corrects it and vouches for it; None if the partner is not on the target."""
        partner = self._partner
        self._look_at = self._say = self._correction = self._vouching = 0.0
        if not partner.is_unbroken:
            return None
        vouching = self._word()
        shared = float(overlap(partner.box, sighting.pose.upright))
        if shared < SAME_ABOVE:
            other = self._taken_over(sighting, vouching) if vouching else None
            if not other:
                partner.is_unbroken = False
                return None
            sighting = other
        odds = SAY_OF_ODDS * partner.log_odds + SAY_OF_PEAK * sighting.fix.peak + SAY_OF_DISTRACTOR * partner.distractor
        self._say, self._vouching = (1 + math.tanh((SAY_BIAS + odds) / 2)) / 2, vouching
        if partner.log_odds > CLEAR_ABOVE and partner.steadiness > STEADY_ABOVE and self._say < REST_BELOW:
            self._look_at = self._scene.time + REST
        self._correction = self._say * partner.loneness * ramp(shared, *STRAYING)
        corrected = self._toward_partner(sighting.pose.upright, self._correction)
        return _vouched(_placed(sighting, corrected), vouching)

    def _toward_partner(self, own: Box, share: float) -> Box:
        down = 0.0 if self._is_covered(own) else share
        steps = zip(own, self._partner.box, (share, down, share, down), strict=True)
        return Box(*(start + each * (end - start) for start, end, each in steps))

    def _is_covered(self, own: Box) -> bool:
        """A network boxes only what it sees of a half-covered person, and a short box is a long range.

        The first box's shape settles which of the two is wrong, or one of ours that was too tall could never shrink.
        """
        box = self._partner.box
        squat = math.log(box.width / box.height / self._first_aspect)
        lanky = math.log(own.height / own.width * self._first_aspect)
        return squat > max(lanky, 0.0) and _is_truncated(box, own, SHORTENING_SLACK)

    def _word(self) -> float:
        """From 0 to 1. It cannot say who the target is, so it is silent in a crowd, and where people come and go."""
        partner, scene = self._partner, self._scene
        if partner.box.grown(EDGE_MARGIN).is_cut(scene.width, scene.height)[0]:
            return 0.0
        alone = min(partner.loneness, ramp(self._model.identity.crowding, *NO_CROWD))
        return alone * ramp(partner.log_odds, *VOUCHING)

    def _taken_over(self, own: Sighting, vouching: float) -> Sighting | None:
        """The two have parted. The monitor's sighting at the partner's place, if that is the better one."""
        partner = self._partner
        other = self._model.sight(Pose(self._toward_partner(own.pose.upright, 1.0)))
        if overlap(partner.box, other.pose.upright) < SAME_ABOVE:
            other = _placed(other, partner.box)
        veto = VETO * vouching * ramp(partner.log_odds - partner.log_odds_at(own.pose.upright), *VETO_GAPS)
        if _vouched(other, vouching).evidence < own.evidence - veto:
            return None
        return other._replace(surprise=(1 - partner.loneness) * max(own.surprise, own.pose.distance(other.pose)))


def _vouched(sighting: Sighting, vouching: float) -> Sighting:
    """On the fast path, the terms are an earlier sighting's, and may have been vouched for already."""
    more = weigh({"partner": vouching - sighting.terms.get("partner", 0.0)})
    return sighting._replace(evidence=sighting.evidence + more, terms={**sighting.terms, "partner": vouching})


def _is_truncated(box: Box, whole: Box, slack: float) -> bool:
    """Whether it is only shorter. A target that recedes gets narrower too, and one that bends gets wider."""
    widening, shortening = math.log(box.width / whole.width), math.log(whole.height / box.height)
    return shortening > slack + max(-widening, widening - WIDENING_SLACK, 0.0)


def _placed(sighting: Sighting, box: Box) -> Sighting:
    """With this upright box, and the same angle. The filter learns it there."""
    fix, pose, upright = sighting.fix, sighting.pose, sighting.pose.upright
    placed = pose.at(*box.centre).stretched(box.width / upright.width, box.height / upright.height)
    step = (complex(*box.centre) - complex(*pose.box.centre)) * cmath.exp(-1j * pose.angle)
    in_sample = fix.box.moved(step.real * fix.box.width / pose.box.width, step.imag * fix.box.height / pose.box.height)
    return sighting._replace(fix=fix._replace(pose=placed, box=in_sample))
