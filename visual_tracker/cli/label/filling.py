"""Follows the target from each label to its neighbours, both ways. These boxes are suggestions, and are never saved."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from visual_tracker.cli.label.label_file import LabelFile
from visual_tracker.evaluation.tracker_options import TrackerChoice
from visual_tracker.media.sources.reel import Reel
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box, overlap

FORWARD, BACKWARD = 1, -1
AGREEMENT = 0.5
"""The overlap from which two boxes agree."""


class _Start(NamedTuple):
    frame: int
    box: Box
    direction: int


@dataclasses.dataclass
class _Pass:
    frames: range
    """From beside one label to beside the next, or to an end of the recording."""
    boxes: list[Box | None] = dataclasses.field(default_factory=list)
    """So far; None where the tracker has no target."""


class Filler:
    def __init__(self, reel: Reel, choice: TrackerChoice, labels: LabelFile) -> None:
        self._reel, self._choice, self._labels = reel, choice, labels
        self._passes: dict[_Start, _Pass] = {}
        self._work: Iterator[bool] = iter(())
        self.plan()

    def plan(self) -> None:
        """Call this when the labels have changed. What still holds is kept."""
        labels = self._labels.boxes
        earlier, self._passes = self._passes, {}
        for left, right in itertools.pairwise([-1, *labels, self._reel.length]):
            gap = range(left + 1, right)
            for frame, direction in ((left, FORWARD), (right, BACKWARD)):
                if frame in labels and not math.isnan(labels[frame].x):
                    start = _Start(frame, labels[frame], direction)
                    self._passes[start] = _Pass(gap[::direction], earlier.get(start, _Pass(gap)).boxes[: len(gap)])
        self._work = self._fill()

    def advance(self) -> bool:
        """Follow the target through one frame. False if there was none to do."""
        return next(self._work, False)

    @property
    def frames_left(self) -> int:
        return sum(len(each.frames) - len(each.boxes) for each in self._passes.values())

    def suggestions(self, frame: int) -> dict[int, Box]:
        """By direction."""
        boxes = {
            start.direction: each.boxes[each.frames.index(frame)]
            for start, each in self._passes.items()
            if frame in each.frames[: len(each.boxes)]
        }
        return {direction: box for direction, box in boxes.items() if box}

    def survey(self, length: int) -> tuple[Array, Array]:
        """For each frame: whether a pass has been there, and whether both have and they disagree."""
        visits, boxes = np.zeros(length, int), np.full((2, length, 4), np.nan)
        for start, each in self._passes.items():
            for frame, box in zip(each.frames, each.boxes, strict=False):
                if frame < length:
                    visits[frame] += 1
                    boxes[int(start.direction == BACKWARD), frame] = box or np.nan
        is_found = np.isfinite(boxes[..., 0]).any(0)
        return visits > 0, (visits == 2) & is_found & ~(overlap(boxes[0], boxes[1]) >= AGREEMENT)

    def _fill(self) -> Iterator[bool]:
        """Short gaps first, and the open ends last, since nothing can disagree there."""

        def urgency(start: _Start) -> tuple[bool, int]:
            frames = self._passes[start].frames
            return frames.stop in (-1, self._reel.length), len(frames)

        for start in sorted(self._passes, key=urgency):
            each = self._passes[start]
            if len(each.boxes) < len(each.frames):
                each.boxes = []
                with contextlib.suppress(ValueError):  # A label may be too thin, or too far outside, to start on.
                    for box in self._follow(start, each.frames):
                        each.boxes.append(box)
                        yield True
                each.boxes += [None] * (len(each.frames) - len(each.boxes))

    def _follow(self, start: _Start, frames: range) -> Iterator[Box | None]:
        first = self._reel.frame(start.frame)
        if first is None:
            return
        targets = self._choice.target_set()
        targets.select(start.box)
        targets.update(first.image, first.stamp_ns)
        for frame in map(self._reel.frame, frames):
            if frame is None:
                yield None
                continue
            # Backward, the stamps are mirrored, so that time still advances.
            stamp_ns = first.stamp_ns + start.direction * (frame.stamp_ns - first.stamp_ns)
            result = targets.update(frame.image, stamp_ns).targets[0].result
            yield result.box.clipped(*frame.image.shape[1::-1]) if result.found else None
