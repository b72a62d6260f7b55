"""The people protocol: follow each person of a crowd in turn, and count the time spent on someone or something else."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from visual_tracker.evaluation.following import Step, Trace
from visual_tracker.evaluation.metrics import Figures, claimed_elsewhere, share, update_ms
from visual_tracker.evaluation.protocols.clips import Clip
from visual_tracker.evaluation.truth.mot import People
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box, overlap

DIRECTIONS = ("forward", "backward")

# A trial starts where a user could draw a clean box.
START_VISIBILITY = 0.8
START_HEIGHT = 60
START_INSIDE = 0.95
START_OVERLAP = 0.2

SEEN_VISIBILITY = 0.5
LEAST_SECONDS_SEEN = 2.0
SECONDS_AFTER_LEAVING = 3.0
HELD_OVERLAP = 0.4
ASTRAY_SECONDS = 0.5


class Trial(NamedTuple):
    person: int
    direction: str
    frames: range
    """In the order of playing."""
    truth: Array
    """A box for each of those frames; NaN while the person is absent."""
    seen: Array
    """True where at least half of the person is visible."""

    def steps(self, clip: Clip) -> Iterator[Step]:
        for box, step in zip(self.truth, clip.play(self.frames[0], self.direction == "backward"), strict=False):
            yield step._replace(truth=Box(*box.tolist()))


def plan_trials(
    people: People, frame_count: int, size: tuple[int, int], rate: float, directions: Sequence[str] = DIRECTIONS
) -> Iterator[Trial]:
    """`size` is the image's width and height."""
    boxes = np.array([Box(*box).clipped(*size) for box in people.boxes]).reshape(-1, 4)
    visibility, crowding = people.visibility.copy(), np.zeros(len(boxes))
    feet = people.boxes[:, 1] + people.boxes[:, 3]
    areas = people.boxes[:, 2:].prod(1)
    for frame in np.unique(people.frames):
        rows = np.flatnonzero(people.frames == frame)
        overlaps = overlap(boxes[rows, None], boxes[rows]) * ~np.eye(len(rows), dtype=bool)
        crowding[rows] = overlaps.max(1)
        for row in rows[np.isnan(visibility[rows])]:
            visibility[row] = _uncovered_area(boxes[row], boxes[rows[feet[rows] > feet[row]]]) / areas[row]
    clean = (visibility >= START_VISIBILITY) & (boxes[:, 3] >= START_HEIGHT) & (crowding < START_OVERLAP)
    clean &= boxes[:, 2:].prod(1) >= START_INSIDE * areas

    for direction in directions:
        order = range(frame_count)[:: -1 if direction == "backward" else 1]
        places = np.abs(people.frames - order[0])
        for person in np.unique(people.ids[clean]):
            own = people.ids == person
            truth, seen = np.full((frame_count, 4), np.nan), np.zeros(frame_count, bool)
            in_view = own & (boxes[:, 2:].prod(1) > 0)
            truth[places[in_view]], seen[places[own]] = boxes[in_view], visibility[own] >= SEEN_VISIBILITY
            played = slice(places[own & clean].min(), places[own].max() + round(SECONDS_AFTER_LEAVING * rate) + 1)
            if seen[played].sum() >= LEAST_SECONDS_SEEN * rate:
                yield Trial(int(person), direction, order[played], truth[played], seen[played])


def judge(trial: Trial, trace: Trace, rate: float) -> Figures:
    wrong = claimed_elsewhere(trace)
    return {
        "held": share((trace.claimed & (trace.overlaps > HELD_OVERLAP))[trial.seen]),
        "wrong": share(wrong),
        "astray": float(wrong.sum() > ASTRAY_SECONDS * rate),
        "update_ms": update_ms(trace),
    }


def _uncovered_area(box: Array, covers: Array) -> float:
    """Exact: the covers' edges cut the box into cells, each of which is wholly covered or wholly free."""
    all_boxes = np.vstack([box, covers])
    starts = np.clip(all_boxes[:, :2], box[:2], box[:2] + box[2:])
    ends = np.clip(all_boxes[:, :2] + all_boxes[:, 2:], box[:2], box[:2] + box[2:])
    xs, ys = np.sort(np.vstack([starts, ends]), axis=0).T
    across = (starts[1:, :1] <= xs[:-1]) & (xs[:-1] < ends[1:, :1])
    down = (starts[1:, 1:] <= ys[:-1]) & (ys[:-1] < ends[1:, 1:])
    return float(np.diff(xs) @ ~(across.T @ down) @ np.diff(ys))
