"""Whether the colours that set the target apart from its surroundings are still in the box."""

from __future__ import annotations

from visual_tracker.trackers.monitor.evidence import Terms

NOISE, MAX_RATIO = 0.05, 1.15
DISTINCT_ABOVE, COVER_SLACK = 0.5, 0.1


class ColourCue:
    """`likeness` is of a place's histogram, and `foreground` how far its pixels stand out from the window's."""

    def __init__(self, likeness: float, foreground: float) -> None:
        self._likeness, self._foreground = likeness, foreground

    def read(self, likeness: float) -> Terms:
        return {"colour": min((likeness + NOISE) / (self._likeness + NOISE), MAX_RATIO) - 1}

    def learn(self, likeness: float, foreground: float, rate: float) -> None:
        self._likeness += rate * (likeness - self._likeness)
        self._foreground += rate * (foreground - self._foreground)

    def most_covered(self, likeness: float, foreground: float) -> float:
        """While a target's distinctive colours fill its box, it has changed its shape and is not covered."""
        if self._foreground < DISTINCT_ABOVE:
            return 1.0
        return COVER_SLACK + 2 * max(1 - foreground / self._foreground, 1 - likeness / (self._likeness + 1e-6), 0.0)
