"""A trial that went astray, as a strip of pictures: the target beside what was taken for it."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import cv2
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
    box = Box(*record["box"])
    scale = min(_SIZE[0] / box.width, _SIZE[1] / box.height) / _CONTEXT
    right, down = (side / 2 - middle * scale for side, middle in zip(_SIZE, box.centre, strict=True))
    view = cv2.warpAffine(image, np.array([[scale, 0, right], [0, scale, down]]), _SIZE)
    truth, box = (each.rescaled(scale, scale).moved(right, down) for each in (Box(*record["truth"]), box))
    return thumbnail(view, truth, Result(box, State(record["state"]), record["confidence"]), _SIZE)
