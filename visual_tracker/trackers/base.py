"""The Tracker interface. It checks the input, so that a tracker sees only frames like its first."""

from __future__ import annotations

import abc
import contextlib
import dataclasses
import math
from pathlib import Path
from typing import Any, ClassVar, Generic

import cv2
import numpy as np

from visual_tracker.stamps import DEFAULT_RATE
from visual_tracker.trackers.context import MAX_COORDINATE, Context
from visual_tracker.trackers.memory.memory import Memory, chosen_target, enrolled_target
from visual_tracker.trackers.memory.saved_target import SavedTarget, read_target, write_target
from visual_tracker.trackers.monitor.monitor import Monitor
from visual_tracker.trackers.result import Result, State
from visual_tracker.trackers.settings import Settings, SomeSettings
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import MIN_SIDE, Box, as_box

STAMP_DIGITS = 3
"""Intervals count in milliseconds, so that the rounding in a bag's stamps cannot change a box."""
FRAME_PERIOD = round(1 / DEFAULT_RATE, STAMP_DIGITS)
"""Seconds assumed between frames whose stamps are absent or do not advance."""


class Tracker(abc.ABC, Generic[SomeSettings]):
    settings_type: ClassVar[type[Settings]]
    follows_size: bool = True
    """False if the box keeps its first size, which then says nothing about the target's range."""

    def __init__(self, settings: SomeSettings) -> None:
        self.settings = settings
        self._shape: tuple[int, ...] = ()
        self._last_shape: tuple[int, ...] = ()
        self._stamp: float | None = None
        self._monitor: Monitor | None = None
        self._memory: Memory | None = None

    def init(self, image: Image, box: Any, stamp: float | None = None) -> Box:
        """Start afresh on the target in `box`. Returns the part of it inside the image, which is what is followed."""
        image, stamp = _checked_image(image), _checked_stamp(stamp)
        inside = self._inside(image, as_box(box))
        self._start_stream(image, inside, stamp)
        self._memory = Memory(chosen_target(image, inside), is_searching=False)
        return inside

    def save(self, path: Path | str) -> None:
        """Write pictures of the target to a file, which any tracker can `load`."""
        write_target(path, self.remembered())

    def load(self, path: Path | str) -> None:
        """In place of `init`: look for a saved target, and be LOST until it is verified. ValueError changes nothing."""
        self.recall(read_target(path))

    def enrol(self, picture: Image, box: Any = None) -> None:
        """Like `load`, from a photograph of any size. With no box, the target fills it."""
        picture = _checked_image(picture)
        self.recall(enrolled_target(picture, None if box is None else self._inside(picture, as_box(box))))

    @property
    def is_searching(self) -> bool:
        """Whether a loaded or enrolled target has yet to be seen."""
        return bool(self._memory and self._memory.is_searching)

    def remembered(self) -> SavedTarget:
        """What `save` writes."""
        return self._started("save").album.target

    def recall(self, target: SavedTarget, *, search: bool = True) -> None:
        """What `load` does with it. Without `search`, these are pictures of the target that is being followed."""
        self._memory = Memory(target, search)
        if search:
            self._monitor = None

    def update(
        self, image: Image, stamp: float | None = None, *, settle: bool = True, context: Context | None = None
    ) -> Result:
        """Find the target in the next frame, taken at `stamp` seconds.

        An earlier stamp, or another resolution, breaks the stream: see `interrupt`. With `settle` false it answers
        sooner, and the image must stay as it is until `settle` or the next `update`.
        """
        memory = self._started("update")
        image, stamp = _checked_image(image), _checked_stamp(stamp)
        if memory.is_searching:
            return self._search_from(memory, image, stamp)
        self.settle()
        elapsed = 0.0 if stamp is None or self._stamp is None else stamp - self._stamp
        if elapsed < 0 or image.shape[:2] != self._last_shape[:2]:
            self.interrupt()
        self._stamp, self._last_shape = stamp, image.shape
        elapsed = max(round(elapsed, STAMP_DIGITS), 0.0) or FRAME_PERIOD
        like_first = self._like_first(image)
        result = self._step(like_first, (context.plausible() if context else Context())._replace(elapsed=elapsed))
        memory.note(like_first, result, elapsed)
        if settle:
            self.settle()
        if image.shape[:2] == self._shape[:2]:
            return result
        box = result.box.rescaled(image.shape[1] / self._shape[1], image.shape[0] / self._shape[0])
        return dataclasses.replace(result, box=box)

    def add_detections(self, boxes: Any, stamp: float) -> None:
        """Take a detector's boxes, (n, 5): x, y, width, height and score, as seen in the frame at `stamp`.

        Call it between updates, at any rate and up to a second late. Boxes that cannot be real are left out.
        """
        memory = self._started("add_detections")
        rows, made = np.asarray(boxes, float), _checked_stamp(stamp)
        if rows.size and (rows.ndim != 2 or rows.shape[1] != 5):
            raise ValueError(f"detections are rows of x, y, width, height and score; got shape {rows.shape}")
        rows = rows.reshape(-1, 5)[:, :4]
        rows = rows[(np.abs(rows) < MAX_COORDINATE).all(1) & (rows[:, 2:] >= MIN_SIDE).all(1)]
        if memory.is_searching:
            memory.offer([Box(*row) for row in rows.tolist()])
        if not self._monitor:
            return
        if made is None or self._stamp is None:
            raise ValueError("add_detections needs a stamp, and so do init and update")
        resizing = np.tile(np.divide(self._shape[1::-1], self._last_shape[1::-1]), 2)
        self._monitor.add_detections(rows * resizing, self._stamp - made)

    def settle(self) -> None:
        """Finish learning from the last frame. Results are the same whenever this is called."""
        if self._monitor:
            self._monitor.settle()
        if self._memory:
            self._memory.settle()

    def interrupt(self) -> None:
        """The stream broke: keep the target's appearance, forget its motion, and be LOST until it is verified."""
        self._started("interrupt")
        if self._monitor:
            self._monitor.interrupt()

    @abc.abstractmethod
    def _start(self, image: Image, box: Box) -> None:
        """Replace all state with that of a target in `box`, which lies inside the image."""

    @abc.abstractmethod
    def _step(self, image: Image, context: Context) -> Result:
        """Follow the target into a frame shaped like the first."""

    def _started(self, action: str) -> Memory:
        if not self._memory:
            raise ValueError(f"call init(image, box) before {action}")
        return self._memory

    def _start_stream(self, image: Image, box: Box, stamp: float | None) -> None:
        self._start(image, box)
        self._shape = self._last_shape = image.shape
        self._stamp = stamp

    def _search_from(self, memory: Memory, image: Image, stamp: float | None) -> Result:
        result = memory.search(image)
        if result.found:
            with contextlib.suppress(ValueError):  # A tracker may refuse a box at the edge; a later frame will do.
                self._start_stream(image, self._inside(image, result.box), stamp)
                for view in memory.end_search():
                    if self._monitor:
                        self._monitor.recall(*view)
                return result
        return Result(result.box, State.LOST, 0.0)

    @staticmethod
    def _inside(image: Image, box: Box) -> Box:
        height, width = image.shape[:2]
        inside = box if box.visible_fraction(width, height) > 1 - 1e-9 else box.clipped(width, height)
        if min(inside.width, inside.height) < MIN_SIDE:
            raise ValueError(
                f"at least {MIN_SIDE:g}x{MIN_SIDE:g} pixels of the box must lie inside the {width}x{height} image; "
                f"got {tuple(box)}"
            )
        return inside

    def _like_first(self, image: Image) -> Image:
        if image.shape[:2] != self._shape[:2]:
            image = cv2.resize(image, self._shape[1::-1])
        if image.ndim != len(self._shape):
            image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR if image.ndim == 2 else cv2.COLOR_BGR2GRAY)
        return image


def _checked_image(image: Any) -> Image:
    is_array = isinstance(image, np.ndarray)
    if is_array and image.dtype == np.uint8 and image.size and image.ndim > 1 and image.shape[2:] in ((), (1,), (3,)):
        return np.ascontiguousarray(image[..., 0] if image.shape[2:] == (1,) else image)
    found = f"{image.dtype} with shape {image.shape}" if is_array else type(image).__name__
    raise ValueError(f"an image is a uint8 array, (height, width) grey or (height, width, 3) BGR; got {found}")


def _checked_stamp(stamp: Any) -> float | None:
    if stamp is None:
        return None
    if isinstance(stamp, (int, float, np.number)) and math.isfinite(stamp):
        return float(stamp)
    raise ValueError(f"a stamp is a finite number of seconds, or None; got {stamp!r}")
