"""What the monitor asks of whatever follows the target from frame to frame."""

from __future__ import annotations

from typing import Protocol

from visual_tracker.trackers.monitor.model import Sighting
from visual_tracker.trackers.monitor.motion import Motion
from visual_tracker.trackers.result import Result
from visual_tracker.vision.poses import Pose


class Locator(Protocol):
    """It proposes, and learns when told to. It never decides whether the target is there."""

    def locate(self, motion: Motion, elapsed: float) -> Sighting:
        """The likeliest place in the current frame, with the model's evidence for it."""

    def refit(self, pose: Pose, weight: float) -> Pose:
        """The pose in the shape that fits the current frame best. The frame is learnt with `weight`."""

    def reseed(self, pose: Pose) -> None:
        """The search has found the target here."""

    def pursue(self, candidate: Sighting, unbroken: bool) -> Sighting | None:
        """During a loss: a sighting in the candidate's place, if it still has in sight what it had before the loss.

        It cannot have, unless the candidate has been followed `unbroken` since then.
        """
        return None

    def amend(self, result: Result) -> Result:
        """The monitor's decision, with a better box if it has one."""
        return result
