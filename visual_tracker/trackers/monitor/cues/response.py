"""Whether the correlation filters answer at a place as they usually do at the target."""

from __future__ import annotations

import math

from visual_tracker.appearance.correlation import Fix
from visual_tracker.trackers.monitor.evidence import Terms, ramp

FIRST_SCORE = 0.7
"""The share of its score in the first frame that the target is expected to have in the next ones."""
YOUTH = 0.9
"""Seconds."""
LEAST_SHARE, FULL_SHARE = 0.5, 0.8
"""Of the usual score, between which youth comes to count."""


class ResponseCue:
    def __init__(self, first: Fix) -> None:
        self._mean = FIRST_SCORE * first.score

    def read(self, fix: Fix, followed_for: float) -> Terms:
        """`followed_for` is the seconds since the start, or infinite for a place that a search led to."""
        share = fix.score / (self._mean + 1e-3)
        steady = ramp(share, LEAST_SHARE, FULL_SHARE)
        return {
            "peak": fix.peak,
            "score_drop": min(max(share, 0.0), 1.0) - 1,
            # At first the other cues know little, and what the filters have followed since the start is the target.
            "young": steady * math.exp(-((followed_for / YOUTH) ** 2)),
        }

    def learn(self, fix: Fix, rate: float) -> None:
        self._mean = max(self._mean + rate * (fix.score - self._mean), 0.0)
