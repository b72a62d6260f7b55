"""Where `fusion` finds its target in each frame, and in what shape."""

from __future__ import annotations

import bisect

from visual_tracker.appearance.shape import ShapeModel
from visual_tracker.trackers.fusion.key_frame import KeyFrame
from visual_tracker.trackers.fusion.outline import Outline, is_upright
from visual_tracker.trackers.monitor.locator import Locator
from visual_tracker.trackers.monitor.model import Sighting, TargetModel
from visual_tracker.trackers.monitor.motion import Motion
from visual_tracker.trackers.result import Result
from visual_tracker.vision.poses import Pose

OFF_CENTRE = 0.6
"""Target sides from a window's middle, beyond which it is worth looking again from there."""
DOUBT_BELOW = 1.0
"""Evidence under which the camera's motion is measured too."""
CARRY_ABOVE = 0.5
"""Evidence over which a sighting may be carried through the next frames."""
COVERED_BELOW = 0.6
"""The learning weight under which something may be covering the target."""
REFIT_WAITS, RESHAPINGS = (0.15, 0.06, 0.0), (0.025, 0.09)
"""Seconds until the next refit of the shape, by how much the last one changed it."""


class FusionLocator(Locator):
    """It locates with the monitor's own filters, so one window serves for the place and for the evidence."""

    def __init__(self, model: TargetModel, shapes: ShapeModel, outline: Outline | None) -> None:
        self._model, self._shapes, self._outline = model, shapes, outline
        self._key_frame: KeyFrame | None = None
        self._refit_at = 0.0

    def locate(self, motion: Motion, elapsed: float) -> Sighting:
        expected = motion.expected(elapsed)
        if self._key_frame and (carried := self._key_frame.carried(expected)):
            return carried
        sighting = self._sighted(expected, motion, elapsed)
        self._key_frame = KeyFrame(self._model.scene, sighting) if sighting.evidence > CARRY_ABOVE else None
        return sighting

    def _sighted(self, expected: Pose, motion: Motion, elapsed: float) -> Sighting:
        sighting = self._model.sight(expected, fast=True)
        if expected.distance(sighting.pose) > OFF_CENTRE and sighting.evidence < DOUBT_BELOW:
            sighting = self._model.sight(sighting.pose)
        if sighting.evidence > DOUBT_BELOW:
            return sighting
        carried = motion.carried()
        starts = [carried, motion.undeflected(elapsed)]
        if motion.is_jerked():
            sighting = max(sighting, self._model.sight(carried), key=lambda each: each.evidence)
        else:
            starts.append(motion.pose)
        return sighting._replace(surprise=min(map(sighting.pose.distance, starts)))

    def refit(self, pose: Pose, weight: float) -> Pose:
        now = self._model.scene.time
        if weight and now < self._refit_at:
            return pose
        refitted = self._shapes.refit(pose, weight)
        self._refit_at = now + REFIT_WAITS[bisect.bisect(RESHAPINGS, pose.reshaping(refitted))]
        if weight > COVERED_BELOW or not is_upright(pose.box):
            return refitted
        # A person whose legs are being covered seems to get shorter but no narrower, and a short box is a long range.
        least = pose.box.height * min(refitted.box.width / pose.box.width, 1.0)
        return refitted.grown(1.0, max(least / refitted.box.height, 1.0))

    def reseed(self, pose: Pose) -> None:
        self._refit_at, self._key_frame = 0.0, None

    def amend(self, result: Result) -> Result:
        return self._outline.fitted(result, self._shapes.rigidity) if self._outline else result
