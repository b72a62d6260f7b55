"""The monitor holds the one copy of a target's state. It alone claims, admits, rolls back, searches and re-seeds."""

from __future__ import annotations

from visual_tracker.trackers.context import Context
from visual_tracker.trackers.monitor.belief import bar_for
from visual_tracker.trackers.monitor.evidence import LOSE_BELOW, learning_weight
from visual_tracker.trackers.monitor.locator import Locator
from visual_tracker.trackers.monitor.model import Sighting, TargetModel
from visual_tracker.trackers.monitor.motion import Motion
from visual_tracker.trackers.monitor.recovery import Recovery, Wait
from visual_tracker.trackers.monitor.reporter import Reporter
from visual_tracker.trackers.monitor.search import Search
from visual_tracker.trackers.result import Result
from visual_tracker.vision.poses import Pose


class Monitor:
    def __init__(self, model: TargetModel, locator: Locator, pose: Pose, search: Search | None) -> None:
        """With no `search`, a lost target is back only once the locator has found it by itself."""
        self._model, self._locator, self._searches = model, locator, search is not None
        self._motion = Motion(model.scene, pose)
        self._reporter = Reporter(model, pose)
        self._search = search or Search(model)
        self._search.survey(pose)
        self._sure_pose = pose
        self._loss: Recovery | Wait | None = None
        self._unlearnt: Sighting | None = None

    def step(self, context: Context) -> Result:
        """Judge the scene's current frame. Call `settle` before the scene advances again."""
        elapsed, loss = context.elapsed, self._loss
        if not loss:
            sighting = self._locator.locate(self._motion, elapsed)
            if sighting.evidence > (LOSE_BELOW if sighting.explained else bar_for(self._model.distractor_evidence)):
                self._motion.observe(sighting.pose, elapsed)
                return self._claim(sighting)
            loss = self._lose(unbroken=sighting.explained)
        found = loss.step(elapsed)
        if not found:
            return self._reporter.admit((loss.guess or self._motion.pose).upright, self._motion.pose)
        self._loss = None
        self._motion.restart(found.pose)
        if self._searches:
            self._locator.reseed(found.pose)
        return self._claim(found)

    def settle(self) -> None:
        """Learn from the last frame, if it was claimed."""
        sighting, self._unlearnt = self._unlearnt, None
        if not sighting:
            return
        weight = learning_weight(sighting.evidence)
        self._model.learn(sighting, weight)
        self._motion.pose = self._locator.refit(self._motion.pose, weight)
        if weight == 1:
            self._sure_pose = self._motion.pose
            self._search.survey(self._motion.pose)

    def interrupt(self) -> None:
        self.settle()
        self._motion.restart(self._motion.pose)
        self._lose(unbroken=False)

    def _claim(self, sighting: Sighting) -> Result:
        self._unlearnt = sighting
        return self._reporter.claim(self._motion.pose, sighting)

    def _lose(self, unbroken: bool) -> Recovery | Wait:
        model, start = self._model, self._motion.pose
        guide = model.correlation if unbroken else None
        if not self._loss:
            model.roll_back()
        self._motion.pose = self._sure_pose.at(*start.box.centre)
        self._loss = (
            Recovery(model, self._locator, self._motion, self._search, start, guide)
            if self._searches
            else Wait(model, self._locator, self._motion)
        )
        return self._loss
