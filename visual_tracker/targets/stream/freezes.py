"""Tells a frozen camera, which repeats one picture under fresh stamps, from a scene that is merely still.

A sensor's noise and a robot's motion both change a picture all over, and neither stops from one frame to the next.
In a simulator or a video codec a still scene repeats too, but there only what moved had been changing, or the change
had died away. Only a simulated camera can stop dead, so a stream that has shown itself free of noise is let be.
"""

from __future__ import annotations

import collections
from typing import NamedTuple

import cv2
import numpy as np

from visual_tracker.stamps import SECOND
from visual_tracker.vision.arrays import Array, Image

FREEZE_AFTER = 0.3
"""Seconds. A driver that fills in for a slow sensor repeats a picture for less."""

FROZEN = (
    "The camera is frozen: it repeats the same picture, so every target is LOST. Restart it or its driver. "
    "For a simulated camera that has only stopped, set freeze_after to 0."
)

MIN_REPEATS = 2
KEYFRAME_PATIENCE = 4
"""Times as long. An encoder that has spent its bits on a keyframe repeats it for a while."""

RESTLESS_FRAMES = 5
"""Of one more, as a recording may hold a near duplicate. Repeats do not count."""

REST = 3 * SECOND // 10
FIRST_REST = SECOND // 20
"""How long most of the picture must stay exactly as it is to show that it has no noise; from the start, less."""

SAMPLE_WIDTH = 160
GRID = (16, 12)
SLIGHTEST, FAINT = 0.05, 8.0
"""Grey levels of mean change. Noise and keyframes lie between."""

GRAIN = 1.1
"""The change over two frames, against that over one. Noise gives 1, and motion up to 2."""

DIED_AWAY = 0.25
"""Of the largest recent change."""

BURST = 3.0
"""A keyframe changes a still scene this many times as much as the frame before did."""


class Change(NamedTuple):
    is_widespread: bool = False
    size: float = 0.0
    is_grain: bool = False


class FreezeDetector:
    def __init__(self) -> None:
        self.is_frozen = False
        self._sample: Array = np.empty((0, 0), np.uint8)
        self._earlier = self._sample
        self._changes = collections.deque([Change()], maxlen=RESTLESS_FRAMES + 1)
        self._changed_ns = self._restless_ns = self._repeats = 0
        self._is_keyframe = self._is_compressed = self._has_rested = False

    def see(self, image: Image, time_ns: int, freeze_after: float = FREEZE_AFTER) -> None:
        """Take the next frame. With `freeze_after` 0, no stream is frozen."""
        step = max(image.shape[1] // SAMPLE_WIDTH, 1)
        sample = np.atleast_3d(image)[::step, ::step, image.ndim - 2].copy()
        if sample.shape != self._sample.shape:
            self._restless_ns, self._sample = time_ns + FIRST_REST - REST, sample
            change = Change(size=FAINT)
        else:
            change = _change(self._earlier, self._sample, sample)
        self._is_compressed |= self._is_keyframe and not change.is_widespread
        self._repeats = 0 if change.size else self._repeats + 1
        if change.size:
            before = self._changes[-1].size if time_ns - self._changed_ns < 2 * REST else 0.0
            self._is_keyframe = change.is_widespread and BURST * before < change.size < FAINT
            self._changes.append(change)
            self._earlier, self._sample, self._changed_ns = self._sample, sample, time_ns

        is_restless = sum(past.is_widespread for past in self._changes) >= RESTLESS_FRAMES
        if is_restless or change.is_widespread:
            self._restless_ns = time_ns
        self._has_rested |= time_ns - self._restless_ns >= REST
        self._has_rested &= not all(past.is_grain for past in self._changes)
        is_noiseless = self._has_rested and not self._is_compressed
        patience_ns = freeze_after * SECOND * (KEYFRAME_PATIENCE if self._is_keyframe else 1)
        has_stopped = self._repeats >= MIN_REPEATS and 0 < patience_ns <= time_ns - self._changed_ns
        self.is_frozen = has_stopped and is_restless and not is_noiseless and not self._has_died_away()

    def _has_died_away(self) -> bool:
        """As when a simulated robot brakes. A sensor's noise would remain."""
        *_, earlier, before, last = self._changes
        is_slight = last.size < DIED_AWAY * max(past.size for past in self._changes)
        return is_slight and earlier.size > before.size > last.size


def _change(earlier: Array, last: Array, sample: Array) -> Change:
    difference = cv2.absdiff(last, sample).astype(np.float32)
    size = float(difference.mean())
    cells = cv2.resize(difference, GRID, interpolation=cv2.INTER_AREA)
    is_widespread = size > SLIGHTEST and np.count_nonzero(cells) >= cells.size / 2
    is_grain = is_widespread and size < FAINT and cv2.absdiff(earlier, sample).mean() < GRAIN * size
    return Change(bool(is_widespread), size, bool(is_grain))
