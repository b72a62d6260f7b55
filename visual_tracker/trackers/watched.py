"""The base of trackers that only locate. The shared detector sets their state and leaves their boxes alone."""

from __future__ import annotations

import abc
import dataclasses
from typing import TypeVar

from visual_tracker.trackers.base import Tracker
from visual_tracker.trackers.result import Result, State
from visual_tracker.trackers.settings import Settings, setting
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box


@dataclasses.dataclass(frozen=True)
class WatchedSettings(Settings):
    watch: bool = setting(True, "Detect interference and loss. Off is faster, but a wrong box is then claimed too.")


SomeWatchedSettings = TypeVar("SomeWatchedSettings", bound=WatchedSettings)


class WatchedTracker(Tracker[SomeWatchedSettings]):
    def interrupt(self) -> None:
        pass

    @abc.abstractmethod
    def _begin(self, image: Image, box: Box) -> None:
        """Replace all state with that of a target in `box`, which lies inside the image."""

    @abc.abstractmethod
    def _locate(self, image: Image) -> Box | None:
        """The target's finite box in the next frame, or None to give up on this frame."""

    def _occluded_fraction(self) -> float | None:
        """The tracker's own measure for the last box, where it has one."""
        return None

    def _start(self, image: Image, box: Box) -> None:
        self._begin(image, box)
        self._last_box = box

    def _step(self, image: Image, elapsed: float) -> Result:
        box = self._locate(image)
        self._last_box = box or self._last_box
        return Result(self._last_box, State.TRACKING if box else State.LOST, 1.0 if box else 0.0)
