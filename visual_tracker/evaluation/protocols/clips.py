"""Annotated frames that can be played again, in any order and mirrored."""

from __future__ import annotations

import contextlib
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2

from visual_tracker.evaluation.following import Step
from visual_tracker.stamps import SECOND
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box


@dataclass(frozen=True)
class Clip:
    length: int
    step_at: Callable[[int], Step]

    @classmethod
    def in_memory(cls, images: Sequence[Image], boxes: Sequence[Box] | Array, rate: float = 30.0) -> Clip:
        """One true box for each image, NaN where the target is absent."""
        steps = [
            Step(frame, round(frame * SECOND / rate), image, Box(*map(float, box)))
            for frame, (image, box) in enumerate(zip(images, boxes, strict=True))
        ]
        return cls(len(steps), steps.__getitem__)

    def play(self, start: int | None = None, reverse: bool = False, mirror: bool = False) -> Iterator[Step]:
        """The steps from `start` to an end. In reverse the stamps are mirrored, so that time still advances."""
        places = range(self.length)[start::-1] if reverse else range(self.length)[start:]
        ends_ns = self.step_at(0).stamp_ns + self.step_at(self.length - 1).stamp_ns if reverse else 0
        for step in map(self.step_at, places):
            if reverse:
                step = step._replace(stamp_ns=ends_ns - step.stamp_ns)
            if mirror:
                truth = step.truth and step.truth._replace(x=step.image.shape[1] - step.truth.x - step.truth.width)
                step = step._replace(image=cv2.flip(step.image, 1), truth=truth)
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
