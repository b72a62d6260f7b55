"""Learns a target's class from the detections that match it."""

from __future__ import annotations

from visual_tracker.targets.detections.boxes import Detections
from visual_tracker.vision.boxes import Box, overlap

MATCH_ABOVE = 0.3
"""Overlap with the target. It is low, because a box that was drawn by hand is often roomy."""
FADING, FORGOTTEN_BELOW = 0.95, 0.01


class ClassVote:
    def __init__(self) -> None:
        self._votes: dict[str, float] = {}

    @property
    def winner(self) -> str | None:
        return max(self._votes, key=self._votes.__getitem__, default=None)

    def cast(self, detections: Detections, target: Box) -> None:
        overlaps = overlap(detections.boxes[:, :4], target)
        if overlaps.max(initial=0) > MATCH_ABOVE:
            name = detections.classes[overlaps.argmax()]
            self._votes = {each: FADING * votes for each, votes in self._votes.items() if votes > FORGOTTEN_BELOW}
            self._votes[name] = self._votes.get(name, 0.0) + float(overlaps.max())
