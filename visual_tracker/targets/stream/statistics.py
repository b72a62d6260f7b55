"""How well the frames of a live stream arrive and are kept up with."""

from __future__ import annotations

import collections
import math
from collections.abc import Sequence
from typing import NamedTuple

from visual_tracker.stamps import SECOND

LONGEST_DROPOUT = 2 * SECOND
"""A longer gap in the stamps is a pause of the camera, not a count of lost frames."""


class Rates(NamedTuple):
    """Over one period; NaN where it had no frame."""

    input_rate: float
    processed_rate: float
    missing_rate: float
    frame_age: float
    processing_time: float


class StreamStatistics:
    def __init__(self, now: float) -> None:
        self.skipped = 0
        """Frames passed over for a newer one."""
        self.missing = 0
        """Frames that never arrived, by the gaps in the stamps."""
        self.malformed = 0
        self._last_stamp_ns = 0
        self._intervals: collections.deque[int] = collections.deque(maxlen=30)
        self._start_period(now)

    def arrived(self, stamps_ns: Sequence[int], used: int, overflowed: bool) -> None:
        """Count the frames that were waiting, of which some were `used`. A full queue may have dropped earlier ones."""
        gaps = [self._frames_before(stamp_ns) for stamp_ns in stamps_ns]
        dropped = gaps[0] if overflowed else 0
        self.skipped += len(stamps_ns) - used + dropped
        self.missing += sum(gaps) - dropped
        self._received += len(stamps_ns) + dropped

    def processed(self, age: float, duration: float) -> None:
        self._processed += 1
        self._age += age
        self._duration += duration

    def close_period(self, now: float) -> Rates:
        """The figures since the last call. Rates are per second, and times are means in seconds."""
        seconds, count = now - self._start, self._processed or math.nan
        rates = Rates(
            self._received / seconds,
            self._processed / seconds,
            (self.missing - self._missing_before) / seconds,
            self._age / count,
            self._duration / count,
        )
        self._start_period(now)
        return rates

    def _start_period(self, now: float) -> None:
        self._start, self._missing_before = now, self.missing
        self._received = self._processed = 0
        self._age = self._duration = 0.0

    def _frames_before(self, stamp_ns: int) -> int:
        interval, is_first, self._last_stamp_ns = stamp_ns - self._last_stamp_ns, not self._last_stamp_ns, stamp_ns
        if is_first or not 0 < interval < LONGEST_DROPOUT:
            return 0
        self._intervals.append(interval)
        # A low quantile: gaps lengthen the mean, and jitter shortens the minimum.
        period = sorted(self._intervals)[len(self._intervals) // 4]
        # The mean of those of about that length has the jitter averaged out.
        single = [other for other in self._intervals if other < 1.5 * period]
        return max(round(interval * len(single) / sum(single)) - 1, 0)
