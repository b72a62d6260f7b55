"""Rows of boxes, and the frame that each belongs to: by position, by frame number or by header stamp."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from visual_tracker.stamps import SECOND
from visual_tracker.trackers import Result, State
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box

ABSENT = Box(math.nan, math.nan, math.nan, math.nan)
NO_RESULT = Result(ABSENT, State.LOST, math.nan)
STAMP_TOLERANCE_NS = 1_000_000
"""Allows for stamps that were written to the millisecond."""


@dataclass(frozen=True)
class BoxTable:
    origin: str
    """The file or topic, for messages."""
    boxes: Array
    """(rows, 4); NaN where the target is absent."""
    frames: Array | None = None
    stamps_ns: Array | None = None
    states: Array | None = None
    confidences: Array | None = None
    unknown: Array | None = None
    """True for rows that say nothing of the target, not even that it is absent."""
    absent_without_row: range = range(0)
    """The frames in which having no row says that the target is absent."""

    frame_stamps_ns: Array | None = None
    """The stamps of rows that go by their frame numbers."""

    def __post_init__(self) -> None:
        keys, _ = self._index
        repeated = keys[1:][np.diff(keys) == 0]
        if repeated.size:
            key = f"frame {repeated[0]}" if self.stamps_ns is None else f"stamp {repeated[0] / SECOND:.6f}"
            raise ValueError(f"{self.origin} has several boxes for {key}; it must describe one target")

    def __len__(self) -> int:
        return len(self.boxes)

    @property
    def by_position(self) -> bool:
        return self.frames is None and self.stamps_ns is None

    def row_of(self, frame: int, stamp_ns: int) -> int | None:
        if self.by_position:
            return frame if frame < len(self) else None
        key, tolerance = (frame, 0) if self.stamps_ns is None else (stamp_ns, STAMP_TOLERANCE_NS)
        keys, rows = self._index
        after = int(keys.searchsorted(key))
        nearest = min(max(after - 1, 0), min(after, len(keys) - 1), key=lambda place: abs(int(keys[place]) - key))
        return int(rows[nearest]) if abs(int(keys[nearest]) - key) <= tolerance else None

    def result_at(self, frame: int, stamp_ns: int) -> Result:
        """As another tracker's answer: one without a box is LOST, and one without a state claims the target."""
        row = self.row_of(frame, stamp_ns)
        if row is None or math.isnan(self.boxes[row, 0]):
            return NO_RESULT
        state = State.TRACKING if self.states is None else State(self.states[row])
        return Result(Box(*self.boxes[row]), state, math.nan if self.confidences is None else self.confidences[row])

    def check_fits(self, frame_count: int) -> None:
        if self.by_position and len(self) != frame_count:
            raise ValueError(
                f"there are {frame_count} frames but {len(self)} rows in {self.origin}; "
                "to cover only some frames, add a 'frame' or 'stamp' column"
            )
        if self.frames is not None and self.frames.max() >= frame_count:
            raise ValueError(
                f"there are {frame_count} frames, counted from 0, but {self.origin} names frame {self.frames.max()}"
            )

    @cached_property
    def _index(self) -> tuple[Array, Array]:
        """The sorted keys and the row of each."""
        keys = next(keys for keys in (self.stamps_ns, self.frames, np.arange(len(self))) if keys is not None)
        rows = np.argsort(keys)
        return keys[rows], rows


def enclosing_box(xs: Sequence[float], ys: Sequence[float]) -> Box:
    if math.isnan(sum(xs) + sum(ys)):
        return ABSENT
    return Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))
