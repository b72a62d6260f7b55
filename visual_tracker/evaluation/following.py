"""Runs trackers side by side over the same frames, so that each is decoded once, and records what they say."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from visual_tracker.evaluation.detections import Detector, Replay, hand_over
from visual_tracker.evaluation.report.thumbnails import LossAlbum
from visual_tracker.evaluation.tracker_options import TrackerChoice
from visual_tracker.evaluation.truth.box_table import ABSENT, BoxTable
from visual_tracker.targets.detections.boxes import Detections
from visual_tracker.trackers import Result, State
from visual_tracker.trackers.result import CAUSES
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import MIN_SIDE, Box, overlap

RECORD = np.dtype(
    [
        ("frame", np.int64),
        ("stamp_ns", np.int64),
        ("truth", float, 4),  # NaN where the target is absent or the frame is not annotated.
        ("annotated", bool),
        ("box", float, 4),
        ("state", np.uint8),
        ("confidence", float),
        ("seconds", float),  # Of the update, or in the first record, of init.
        *((cause, bool) for cause in CAUSES),
    ]
)


class Step(NamedTuple):
    """A frame and what is true of it."""

    frame: int
    stamp_ns: int
    image: Image
    truth: Box | None
    """None where nothing is known, NaN where the target is absent."""
    detections: Detections | None = None
    """What a detector finds in this frame, if it looks."""

    @property
    def can_start(self) -> bool:
        if self.truth is None or np.isnan(self.truth).any():
            return False
        return min(self.truth.clipped(*self.image.shape[1::-1])[2:]) >= MIN_SIDE


@dataclass
class Trace:
    """One run of one tracker."""

    records: Array
    """A RECORD for each frame, in the order of the run. The first holds the box that the tracker was given."""
    thumbnails: list[tuple[str, bytes]] = field(default_factory=list)
    """Caption and JPEG, where the target was lost."""

    def __getitem__(self, column: str) -> Array:
        return self.records[column]

    @cached_property
    def overlaps(self) -> Array:
        """Zero where the truth or the box is missing."""
        return np.nan_to_num(overlap(self["box"], self["truth"]))

    @property
    def present(self) -> Array:
        return ~np.isnan(self["truth"][:, 0])

    @property
    def claimed(self) -> Array:
        return self["state"] != State.LOST


def follow(
    choices: Sequence[TrackerChoice],
    steps: Iterable[Step],
    saved: Mapping[str, BoxTable] | None = None,
    thumbnails: bool = False,
    clock: Callable[[], float] = time.thread_time,
    detector: Detector | None = None,
) -> dict[str, Trace]:
    """Starts each tracker on the first usable true box and runs it to the end, as the node would. Traces by label.

    `saved` holds other trackers' answers for the same frames. The default clock is the CPU's, so that a busy machine
    does not count.
    """
    saved = saved or {}
    target_sets = {choice.label: choice.target_set() for choice in choices}
    replay = detector and Replay(detector)
    rows: dict[str, list[tuple[object, ...]]] = {label: [] for label in (*target_sets, *saved)}
    albums = {label: LossAlbum() for label in rows}
    first: Step | None = None
    for step in itertools.dropwhile(lambda step: not step.can_start, steps):
        first = first or step
        arrived = replay.arrived(step.stamp_ns, step.detections) if replay else []
        for label in rows:
            began = clock()
            try:
                if label in saved:
                    result = saved[label].result_at(step.frame, step.stamp_ns)
                else:
                    if step is first:
                        target_sets[label].select(step.truth)
                    result = target_sets[label].update(step.image, step.stamp_ns).targets[0].result
                    hand_over(arrived, target_sets[label])
            except Exception as error:
                raise ValueError(f"{label} failed on frame {step.frame}: {type(error).__name__}: {error}") from error
            if step is first:
                result = Result(step.truth or ABSENT, State.TRACKING, 1.0)
            rows[label].append(_record(step, result, np.nan if label in saved else clock() - began))
            if thumbnails:
                albums[label].see(step.frame, step.image, step.truth, result)
    if first is None:
        raise ValueError(f"no frame has a true box with {MIN_SIDE:g}x{MIN_SIDE:g} pixels inside the image to start on")
    return {label: Trace(np.array(rows[label], RECORD), albums[label].pictures) for label in rows}


def _record(step: Step, result: Result, seconds: float) -> tuple[object, ...]:
    known = (step.frame, step.stamp_ns, step.truth or ABSENT, step.truth is not None)
    flags = (getattr(result.interference, cause) for cause in CAUSES)
    return (*known, result.box, result.state, result.confidence, seconds, *flags)
