"""Times trackers one after the other on the same frames, by the wall clock."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import cv2
import numpy as np

from visual_tracker.evaluation.following import Step, Trace, follow
from visual_tracker.evaluation.metrics import Figures, on_target, share
from visual_tracker.evaluation.tracker_options import TrackerChoice
from visual_tracker.evaluation.truth.box_table import ABSENT
from visual_tracker.media.compositing import paste
from visual_tracker.stamps import DEFAULT_RATE, SECOND
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box

TARGET_SIDES = {"small": 0.08, "large": 0.4}
"""Of the frame's shorter side."""
_WARM_UP_FRAMES = 3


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
        yield Step(frame, round(frame * SECOND / DEFAULT_RATE), image, box)


def warm_up(choice: TrackerChoice) -> None:
    """So that libraries which load on first use are not timed."""
    time_tracker(choice, timing_scene(200, 150, 0.25, _WARM_UP_FRAMES))


def time_tracker(choice: TrackerChoice, steps: Iterable[Step]) -> Trace:
    trace = follow([choice], steps, clock=time.perf_counter)[choice.label]
    if len(trace.records) < 2:
        raise ValueError("timing needs a frame after the first true box")
    return trace


def summarise_timings(timings: dict[str, dict[str, Trace]]) -> dict[str, Any]:
    """From each tracker's timings by case."""
    return {
        "opencv": cv2.__version__,
        "trackers": {
            label: _figures(list(cases.values())) | {"cases": {case: _figures([cases[case]]) for case in cases}}
            for label, cases in timings.items()
        },
    }


def _figures(traces: Sequence[Trace]) -> Figures:
    updates = Trace(np.concatenate([trace.records[1:] for trace in traces]))
    ms, absent = 1000 * updates["seconds"], updates["annotated"] & ~updates.present
    right = np.where(absent, ~updates.claimed, on_target(updates))

    def spread(chosen: Array) -> Figures:
        slowest = np.percentile(ms[chosen], 99) if chosen.any() else math.nan
        return {"mean_ms": share(ms[chosen]), "p99_ms": slowest, "right": share(right[chosen & updates["annotated"]])}

    init_ms = 1000 * max(trace["seconds"][0] for trace in traces)
    return {"init_ms": init_ms, **spread(np.ones_like(absent)), "tracking": spread(~absent), "lost": spread(absent)}
