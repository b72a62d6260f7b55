"""Times trackers one after the other on the same frames, by the wall clock."""

from __future__ import annotations

import itertools
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from visual_tracker.evaluation.box_table import ABSENT
from visual_tracker.evaluation.clips import Clip
from visual_tracker.evaluation.following import Step
from visual_tracker.evaluation.metrics import LONG_TERM_OVERLAP, Figures, share
from visual_tracker.evaluation.tracker_options import TrackerChoice
from visual_tracker.media.compositing import paste
from visual_tracker.media.frames import DEFAULT_RATE, NANOSECONDS
from visual_tracker.trackers import State
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box, overlap

TARGET_SIDES = {"small": 0.08, "large": 0.4}
"""Of the frame's shorter side."""
_WARM_UP_FRAMES = 3


@dataclass(frozen=True)
class Timing:
    init_seconds: float
    seconds: Array
    """Of each update."""
    present: Array
    """False where the target is known to be absent."""
    right: Array
    """True where the tracker was on a present target, or LOST without one."""


def timing_scene(width: int, height: int, target_side: float, frames: int) -> Iterator[Step]:
    """A face that circles over a photograph for `frames` updates, and is then gone for as many."""
    from skimage import data

    background = cv2.resize(cv2.cvtColor(data.coffee(), cv2.COLOR_RGB2BGR), (width, height))
    face = cv2.cvtColor(data.astronaut()[30:200, 140:310], cv2.COLOR_RGB2BGR)
    side = target_side * min(width, height)
    for frame in range(2 * frames + 1):
        image, box, angle = background.copy(), ABSENT, frame / 15
        if frame <= frames:
            box = Box.around(
                width / 2 + side / 2 * math.cos(angle), height / 2 + side / 2 * math.sin(angle), side, side
            )
            paste(image, face, box)
        yield Step(frame, round(frame * NANOSECONDS / DEFAULT_RATE), image, box)


def warm_up(choice: TrackerChoice) -> None:
    """So that libraries which load on first use are not timed."""
    steps = list(timing_scene(200, 150, 0.25, _WARM_UP_FRAMES))
    time_tracker(choice, Clip(len(steps), steps.__getitem__))


def time_tracker(choice: TrackerChoice, clip: Clip) -> Timing:
    steps = itertools.dropwhile(lambda step: not step.can_start, clip.play())
    first = next(steps, None)
    if first is None or first.frame == clip.step_at(clip.length - 1).frame:
        raise ValueError("timing needs a true box to start on, and a frame after it")
    tracker = choice.create()
    began = time.perf_counter()
    tracker.init(first.image, first.truth, 0.0)
    init_seconds = time.perf_counter() - began
    rows = []
    for step in steps:
        stamp = (step.stamp_ns - first.stamp_ns) / NANOSECONDS
        began = time.perf_counter()
        result = tracker.update(step.image, stamp)
        seconds = time.perf_counter() - began
        present, claimed = step.truth is None or not math.isnan(step.truth.x), result.state != State.LOST
        on_target = step.truth is None or overlap(result.box, step.truth) > LONG_TERM_OVERLAP
        rows.append((seconds, present, claimed and on_target if present else not claimed))
    return Timing(init_seconds, *map(np.array, zip(*rows, strict=True)))


def summarise_timings(timings: dict[str, dict[str, Timing]]) -> dict[str, Any]:
    """From each tracker's timings by case."""
    return {
        "opencv": cv2.__version__,
        "trackers": {
            label: _figures(list(cases.values())) | {"cases": {case: _figures([cases[case]]) for case in cases}}
            for label, cases in timings.items()
        },
    }


def _figures(timings: Sequence[Timing]) -> Figures:
    ms = 1000 * np.concatenate([timing.seconds for timing in timings])
    present = np.concatenate([timing.present for timing in timings])
    right = np.concatenate([timing.right for timing in timings])

    def spread(chosen: Array) -> Figures:
        slowest = np.percentile(ms[chosen], 99) if chosen.any() else math.nan
        return {"mean_ms": share(ms[chosen]), "p99_ms": slowest, "right": share(right[chosen])}

    init_ms = 1000 * max(timing.init_seconds for timing in timings)
    return {"init_ms": init_ms, **spread(np.ones_like(present)), "tracking": spread(present), "lost": spread(~present)}
