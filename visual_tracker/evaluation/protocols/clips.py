"""Annotated frames that can be played again, in any order and mirrored."""

from __future__ import annotations

import contextlib
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import cv2

from visual_tracker.evaluation.following import Step


@dataclass(frozen=True)
class Clip:
    length: int
    step_at: Callable[[int], Step]

    def play(self, start: int | None = None, reverse: bool = False, mirror: bool = False) -> Iterator[Step]:
        """The steps from `start` to an end. In reverse the stamps are mirrored, so that time still advances."""
        places = range(self.length)[start::-1] if reverse else range(self.length)[start:]
        ends_ns = self.step_at(0).stamp_ns + self.step_at(self.length - 1).stamp_ns if reverse else 0
        for step in map(self.step_at, places):
            if reverse:
                step = step._replace(stamp_ns=ends_ns - step.stamp_ns)
            if mirror:
                truth = step.truth and step.truth._replace(x=step.image.shape[1] - step.truth.x - step.truth.width)
                detections = step.detections and step.detections.mirrored(step.image.shape[1])
                step = step._replace(image=cv2.flip(step.image, 1), truth=truth, detections=detections)
            yield step


@contextlib.contextmanager
def stored_clip(steps: Iterable[Step]) -> Iterator[Clip]:
    """A clip in a temporary file. The system caches it where memory allows, and the process stays small."""
    with tempfile.TemporaryFile() as file:
        offsets = []
        for step in steps:
            offsets.append(file.tell())
            pickle.dump(step, file, pickle.HIGHEST_PROTOCOL)

        def step_at(place: int) -> Step:
            file.seek(offsets[place])
            return pickle.load(file)

        yield Clip(len(offsets), step_at)
