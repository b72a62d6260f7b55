"""Turns a camera's stamps, which may be zero, repeat, jump or run backwards, into a time that only advances."""

from __future__ import annotations

import enum

from visual_tracker.stamps import DEFAULT_RATE, SECOND

SHORTEST_GAP = SECOND
GAP_PERIODS = 5
"""A gap is long, and long for this camera too, so that a slow camera is not always taken for a restarted one."""

LONGEST_STEP = 3600 * SECOND
"""A longer one is a clock being set."""


SHORTEST_STEP = SECOND // 1000
"""A shorter one comes from stamps in the wrong unit, or from frames that were stamped in a burst."""

JITTER = SECOND // 4
"""Drivers correct their clocks by less, and the pictures go on unbroken."""


class Step(enum.Enum):
    STEADY = enum.auto()
    UNTIMED = enum.auto()
    """The stream goes on, but how much time passed is a guess."""
    BREAK = enum.auto()
    """The stamps jump, and the pictures may have too."""


class Timeline:
    def __init__(self) -> None:
        self.time_ns = 0
        """Of the newest frame. It equals the stamp for as long as stamps have been sound."""
        self._stamp_ns: int | None = None
        self._arrival_ns: int | None = None
        self._period_ns = LONGEST_STEP
        self._was_sound = True

    def advance(self, stamp_ns: int, arrival_ns: int | None = None) -> Step:
        """Move on to a frame. Where its stamp says nothing, its arrival on a steady clock gives the time passed."""
        last_stamp, last_arrival, self._arrival_ns = self._stamp_ns, self._arrival_ns, arrival_ns
        if last_stamp is None:
            self.time_ns = self._stamp_ns = stamp_ns
            return Step.STEADY
        self._stamp_ns = stamp_ns or last_stamp
        stamped = self._stamp_ns - last_stamp
        waited = None if arrival_ns is None or last_arrival is None else max(arrival_ns - last_arrival, 1)
        is_sound = SHORTEST_STEP <= stamped < LONGEST_STEP
        # The step from a wrong stamp is as wrong as the step to it.
        is_trusted, self._was_sound = is_sound and self._was_sound, is_sound
        elapsed = stamped if is_trusted else waited or round(SECOND / DEFAULT_RATE)
        is_gap = max(elapsed, stamped) > max(SHORTEST_GAP, GAP_PERIODS * self._period_ns)
        self.time_ns += elapsed
        self._period_ns = elapsed
        if is_gap or stamped < -JITTER:
            return Step.BREAK
        return Step.STEADY if is_trusted or (waited and not stamped) else Step.UNTIMED
