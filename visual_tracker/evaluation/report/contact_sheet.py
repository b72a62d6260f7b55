"""A trial that went astray, as a strip of pictures: the target beside what was taken for it."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from visual_tracker.evaluation.following import Trace
from visual_tracker.evaluation.metrics import claimed_elsewhere, on_target, runs_of
from visual_tracker.evaluation.report.thumbnails import thumbnail
from visual_tracker.trackers import Result, State
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box

_SIZE = (110, 160)
_CONTEXT = 1.5
_MAX_TAKEN = 2


def strip(trace: Trace, image_at: Callable[[int], Image]) -> Iterator[tuple[str, bytes]]:
    """Captions and JPEGs: the first box, the last right one before the first error shown, and the longest errors."""
    errors = sorted(sorted(runs_of(claimed_elsewhere(trace)), key=np.ptp)[-_MAX_TAKEN:])
    held = np.flatnonzero(on_target(trace))
    shown = [("Target", 0), ("Last held", held[held < errors[0][0]][-1])]
    for start, end in errors:
        shown.append(("Slid onto" if trace.claimed[start - 1] else "Took", (start + end) // 2))
    for title, place in shown:
        record = trace.records[place]
        yield f"{title} {record['frame']}", _close_up(image_at(record["frame"]), record)


def _close_up(image: Image, record: np.void) -> bytes:
    result = Result(Box(*record["box"]), State(record["state"]), record["confidence"])
    return thumbnail(image, result.box.grown(_CONTEXT), Box(*record["truth"]), result, _SIZE)
