"""Passes one target's tracker the detections of its own class, at the time of the frame that they were made on."""

from __future__ import annotations

import collections
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from visual_tracker.stamps import SECOND
from visual_tracker.targets.detections.boxes import Detections
from visual_tracker.targets.detections.class_vote import ClassVote
from visual_tracker.targets.stream.history import MAX_FRAMES, STAND_IN, PastFrame
from visual_tracker.trackers import Result
from visual_tracker.vision.arrays import Array

LATEST = SECOND
MAX_BOXES, MAX_WAITING = 64, 8


class Seen(NamedTuple):
    stamp_ns: int
    time_ns: int
    result: Result


class DetectionFeed:
    def __init__(self) -> None:
        self._seen: collections.deque[Seen] = collections.deque(maxlen=MAX_FRAMES)
        self._waiting: collections.deque[tuple[int, Detections]] = collections.deque(maxlen=MAX_WAITING)
        self._class = ClassVote()

    def note(self, frame: PastFrame, result: Result) -> None:
        self._seen.append(Seen(frame.stamp_ns, frame.time_ns, result))
        while frame.time_ns - self._seen[0].time_ns > LATEST + STAND_IN:
            self._seen.popleft()

    def interrupt(self) -> None:
        self._seen.clear()
        self._waiting.clear()

    def add(self, detections: Detections, stamp_ns: int) -> None:
        """A detector may be quicker than the tracker, so those of a frame that is about to come wait for it."""
        if self._seen and abs(stamp_ns - self._seen[-1].stamp_ns) <= LATEST:
            self._waiting.append((stamp_ns, detections))

    def due(self, given_class: str, takes_any_class: bool) -> Iterator[tuple[Array, int]]:
        """Boxes, and their frame's time. There are none until the class is known, unless it `takes_any_class`."""
        for _ in range(len(self._waiting)):
            stamp_ns, detections = self._waiting.popleft()
            newest = self._seen[-1]
            if stamp_ns > newest.stamp_ns:
                self.add(detections, stamp_ns)
                continue
            seen = self._nearest(stamp_ns)
            if not seen:
                continue
            if seen.result.found:
                self._class.cast(detections, seen.result.box)
            wanted = given_class or self._class.winner
            if wanted is not None:
                detections = detections.only(np.isin(detections.classes, (wanted, "")))
            elif not takes_any_class:
                detections = detections.only(detections.classes == "")
            time_ns = min(seen.time_ns + stamp_ns - seen.stamp_ns, newest.time_ns)
            if (wanted is not None or len(detections.boxes)) and newest.time_ns - time_ns <= LATEST:
                yield detections.boxes[:MAX_BOXES], time_ns

    def _nearest(self, stamp_ns: int) -> Seen | None:
        """The node skips frames, so a neighbour may stand in. A stamp that several frames share names none."""
        nearest = min(self._seen, key=lambda seen: abs(seen.stamp_ns - stamp_ns))
        is_unique = sum(seen.stamp_ns == nearest.stamp_ns for seen in self._seen) == 1
        return nearest if is_unique and abs(nearest.stamp_ns - stamp_ns) <= STAND_IN else None
