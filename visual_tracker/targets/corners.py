"""A box from two clicks on its opposite corners."""

from __future__ import annotations

import math

from visual_tracker.trackers import Box

PATIENCE = 10.0
"""Seconds. A stray click must not pair up with one made much later."""


class Corners:
    def __init__(self) -> None:
        self._first: tuple[float, float] | None = None
        self._clicked_at = 0.0

    def first(self, now: float) -> tuple[float, float] | None:
        """The corner that waits for its opposite."""
        return self._first if now - self._clicked_at < PATIENCE else None

    def click(self, x: float, y: float, now: float) -> Box | None:
        """The box, on every second click."""
        if not (math.isfinite(x) and math.isfinite(y)):
            raise ValueError(f"a click's position must be finite; got ({x}, {y})")
        first = self.first(now)
        if first is None:
            self._first, self._clicked_at = (x, y), now
            return None
        self._first = None
        return Box.between(x, y, *first)
