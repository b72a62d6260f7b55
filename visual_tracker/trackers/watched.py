"""The base of trackers that only locate. The monitor sets their state, and unless asked leaves their boxes alone."""

from __future__ import annotations

import abc
import contextlib
import dataclasses
import math
from collections.abc import Callable
from typing import ClassVar, TypeVar

from visual_tracker.trackers.base import Tracker
from visual_tracker.trackers.context import Context
from visual_tracker.trackers.monitor.locator import Locator
from visual_tracker.trackers.monitor.model import Sighting, TargetModel
from visual_tracker.trackers.monitor.monitor import Monitor
from visual_tracker.trackers.monitor.motion import Motion
from visual_tracker.trackers.monitor.search import Search
from visual_tracker.trackers.result import Result, State
from visual_tracker.trackers.settings import Settings, setting
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

WATCH_CELLS, WATCH_COLOUR = 24, 0.5
ON_TARGET_ABOVE, ASTRAY = 0.4, 20.0
"""A box that overlaps the monitor's sighting by less loses this much evidence for each unit that is missing."""


@dataclasses.dataclass(frozen=True)
class WatchedSettings(Settings):
    watch: bool = setting(True, "Detect interference and loss. Off is faster, but a wrong box is then claimed too.")
    search: bool = setting(False, "Search the whole frame for a lost target, and start again on it. Needs watch.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.search and not self.watch:
            raise ValueError("search needs watch, which says when the target is lost; got watch false")


SomeWatchedSettings = TypeVar("SomeWatchedSettings", bound=WatchedSettings)


class WatchedTracker(Tracker[SomeWatchedSettings]):
    reads_scene: ClassVar[bool] = False
    """Whether it needs `_scene` to advance even with `watch` off."""

    @abc.abstractmethod
    def _begin(self, image: Image, box: Box) -> None:
        """Replace all state with that of a target in `box`, which lies inside the image."""

    @abc.abstractmethod
    def _locate(self, image: Image) -> Box | None:
        """The target's finite box in the next frame, or None to give up on this frame."""

    def _amended(self, result: Result) -> Result:
        """The monitor's result, with whatever the tracker measures better itself."""
        return result

    def _start(self, image: Image, box: Box) -> None:
        self._scene = Scene(image)
        self._begin(image, box)
        self._box, self._found = box, True
        if self.settings.watch:
            model = TargetModel(self._scene, box, WATCH_CELLS, WATCH_COLOUR)
            locator = BoxLocator(model, lambda: self._box if self._found else None, self._begin_again)
            self._monitor = Monitor(model, locator, Pose(box), Search(model) if self.settings.search else None)

    def _step(self, image: Image, context: Context) -> Result:
        if self._monitor or self.reads_scene:
            self._scene.advance(image, context.elapsed)
        last, found = self._box, self._locate(image)
        self._box, self._found = found or self._box, found is not None
        if not self._monitor:
            if context.zoom != 1:
                self._begin_again(last.zoomed(context.zoom, self._scene.width, self._scene.height), image)
            return Result(self._box, State.TRACKING if found else State.LOST, float(self._found))
        result = self._monitor.step(context)
        return self._amended(dataclasses.replace(result, box=self._box))

    def _begin_again(self, box: Box, image: Image) -> None:
        # A tracker may refuse a box at the edge. It is then lost again, and the next find will do.
        with contextlib.suppress(ValueError):
            self._begin(image, self._inside(image, box))
        self._box = box


class BoxLocator(Locator):
    """A tracker that keeps its own model and says only where its box is."""

    def __init__(self, model: TargetModel, box: Callable[[], Box | None], begin: Callable[[Box, Image], None]) -> None:
        self._model, self._box, self._begin = model, box, begin

    def locate(self, motion: Motion, elapsed: float) -> Sighting:
        box = self._box()
        if box is None:
            return self._model.sight(motion.pose, fast=True)._replace(evidence=-math.inf)
        sighting = self._model.sight(Pose(box), fast=True)
        astray = ASTRAY * max(ON_TARGET_ABOVE - float(overlap(sighting.pose.box, box)), 0.0)
        return sighting._replace(evidence=sighting.evidence - astray)

    def refit(self, pose: Pose, weight: float) -> Pose:
        return pose

    def reseed(self, pose: Pose) -> None:
        self._begin(pose.upright, self._model.scene.image)
