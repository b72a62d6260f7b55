"""Turns a camera's stamps, which may be zero, repeat, jump or run backwards, into a time that only advances."""

from __future__ import annotations

import enum

from visual_tracker.stamps import DEFAULT_RATE, SECOND

SHORTEST_GAP = SECOND
GAP_PERIODS = 5
"""A gap is long, and long for this camera too, so that a slow camera is not always taken for a restarted one."""

LONGEST_STEP = 3600 * SECOND
"""A longer one is a clock being set."""


class Step(enum.Enum):
    STEADY = enum.auto()
    GAP = enum.auto()
    BACKWARDS = enum.auto()


class Timeline:
    def __init__(self) -> None:
        self.time_ns = 0
        """Of the newest frame. It equals the stamp for as long as stamps have only advanced."""
        self._stamp_ns: int | None = None
        self._arrival_ns: int | None = None
        self._period_ns = LONGEST_STEP

    def advance(self, stamp_ns: int, arrival_ns: int | None = None) -> Step:
        """Move on to a frame. Where its stamp says nothing, its arrival on a steady clock gives the time passed."""
        last_stamp, last_arrival, self._arrival_ns = self._stamp_ns, self._arrival_ns, arrival_ns
        if last_stamp is None:
            self.time_ns = self._stamp_ns = stamp_ns
            return Step.STEADY
        self._stamp_ns = stamp_ns or last_stamp
        stamped = self._stamp_ns - last_stamp
        waited = (
            round(SECOND / DEFAULT_RATE) if arrival_ns is None or last_arrival is None else arrival_ns - last_arrival
        )
        elapsed = stamped if 0 < stamped < LONGEST_STEP else max(waited, 1)
        is_gap = max(elapsed, stamped) > max(SHORTEST_GAP, GAP_PERIODS * self._period_ns)
        self.time_ns += elapsed
        self._period_ns = elapsed
        return Step.BACKWARDS if stamped < 0 else Step.GAP if is_gap else Step.STEADY
