"""Whether a candidate stands out from all that the search has turned up since the loss."""

from __future__ import annotations

import collections

from visual_tracker.trackers.monitor.evidence import Terms

DELAY = 1.5
"""Seconds before a sighting counts, so that a target that has just come back is not measured against itself."""
FLOOR, MOST = -3.0, 4.0
FULL_AFTER = 5.0
"""Seconds. A record says little until many places have been tried."""


class RecordCue:
    def __init__(self, time: float) -> None:
        self._since, self._record = time, FLOOR
        self._recent: collections.deque[tuple[float, float]] = collections.deque()

    def read(self, time: float, evidence: float) -> Terms:
        return {"record": min(max(evidence - self._record, 0.0), MOST) * min((time - self._since) / FULL_AFTER, 1.0)}

    def learn(self, time: float, evidence: float) -> None:
        self._recent.append((time, evidence))
        while self._recent[0][0] < time - DELAY:
            self._record = max(self._record, self._recent.popleft()[1])
