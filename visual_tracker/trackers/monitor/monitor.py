"""The monitor holds the one copy of a target's state. It alone claims, admits, rolls back, searches and re-seeds."""

from __future__ import annotations

import dataclasses
import math

from visual_tracker.trackers.context import MAX_ZOOM, Context
from visual_tracker.trackers.monitor.course import Course
from visual_tracker.trackers.monitor.cues.detections import DetectionCue
from visual_tracker.trackers.monitor.evidence import LOSE_BELOW
from visual_tracker.trackers.monitor.locator import Locator
from visual_tracker.trackers.monitor.model import Sighting, TargetModel
from visual_tracker.trackers.monitor.motion import Motion
from visual_tracker.trackers.monitor.recovery import Recovery, Wait
from visual_tracker.trackers.monitor.reporting.reporter import Reporter
from visual_tracker.trackers.monitor.search import Search
from visual_tracker.trackers.result import Result
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import MIN_SIDE, Box
from visual_tracker.vision.poses import Pose

LONGEST_STEP = 0.7
"""Target sides in one frame that a target may add to the motion that was expected. Farther, it may be another."""
STEADY_STEP, STEP_SPREAD = 0.2, 3.0
"""The same for a target that moves steadily, and how many times its usual error is added to that."""
SHORTEST_STEP = 0.26
"""So short a step leaves the box mostly on the same thing."""
UNEXPLAINED = 2.2
"""The evidence that a longer step costs."""
SAME_COURSE_FOR = 0.7
"""Seconds. After a longer loss, its course begins anew."""
SLIGHT_ZOOM = 0.03


class Monitor:
    def __init__(self, model: TargetModel, locator: Locator, pose: Pose, search: Search | None) -> None:
        """With no `search`, a lost target is back only once the locator has found it by itself."""
        self._model, self._scene, self._locator, self._searches = model, model.scene, locator, search is not None
        self._motion, self._course = Motion(model.scene, pose), Course(0.0, pose)
        self._reporter = Reporter(model, pose)
        self._search = search or Search(model)
        self._search.survey(pose)
        self._sure_pose, self._lost_at = pose, 0.0
        self._detections = DetectionCue()
        self._detections.observe(0.0, pose.upright)
        self._loss: Recovery | Wait | None = None
        self._unlearnt: tuple[Sighting, Context] | None = None

    def step(self, context: Context) -> Result:
        """Judge the scene's current frame. Call `settle` before the scene advances again."""
        now, detections = self._scene.time, self._detections
        self._follow_camera(context)
        self._motion.pose = detections.apply(now, self._motion.pose)
        result = self._decide(context._replace(detected=[detections.located(now, box) for box in detections.others]))
        result = self._locator.amend(result)
        detections.observe(now, result.box if result.found else None)
        box = detections.corrected(now, result.box)
        return result if box is result.box else dataclasses.replace(result, box=box)

    def add_detections(self, boxes: Array, age: float) -> None:
        """Boxes (n, 4) from `age` seconds before the scene's current frame."""
        self._detections.add(self._scene.time - age, boxes)

    def recall(self, image: Image, box: Box) -> None:
        """Another view of the target, by which it is known again after a loss."""
        self._model.identity.recall(image, box)

    def _decide(self, context: Context) -> Result:
        loss = self._loss
        if not loss:
            sighting = self.judged(self._locator.locate(self._motion, context.elapsed))
            if sighting.evidence > LOSE_BELOW:
                self._motion.observe(sighting.pose, context.elapsed)
                return self._claim(sighting, context)
            loss = self._lose(unbroken=sighting.surprise < self._longest_step)
            context = Context(context.elapsed, expected=context.expected)
        found = loss.step(context)
        if not found:
            return self._reporter.admit((loss.guess or self._motion.pose).upright, self._motion.pose)
        self._loss = None
        self._motion.restart(found.pose)
        if self._scene.time - self._lost_at > SAME_COURSE_FOR:
            self._course = Course(self._scene.time, found.pose)
        if self._searches:
            self._locator.reseed(found.pose)
        return self._claim(found, context)

    def judged(self, sighting: Sighting) -> Sighting:
        doubt = 0.0 if sighting.surprise < self._longest_step else UNEXPLAINED
        return sighting._replace(evidence=sighting.evidence - doubt)

    @property
    def _longest_step(self) -> float:
        return min(max(STEADY_STEP + STEP_SPREAD * self._motion.error, SHORTEST_STEP), LONGEST_STEP)

    def settle(self) -> None:
        """Learn from the last frame, if it was claimed."""
        unlearnt, self._unlearnt = self._unlearnt, None
        if not unlearnt:
            return
        sighting, context = unlearnt
        weight = self._model.learn(sighting, context.elapsed)
        self._motion.pose = self._locator.refit(self._motion.pose, weight)
        if weight == 1:
            self._sure_pose = self._motion.pose
            self._course.observe(self._scene.time, self._sure_pose)
            if context.detected:
                self._search.skip_survey()
                self._model.identity.note_detected(context.detected, self._sure_pose)
            self._search.survey(self._sure_pose, is_busy=sighting.located)

    def interrupt(self) -> None:
        self.settle()
        self._motion.restart(self._motion.pose)
        self._course = Course(self._scene.time, self._motion.pose)
        self._lose(unbroken=False)

    def _follow_camera(self, context: Context) -> None:
        if context.shift:
            self._scene.discount_camera_shift()
            self._motion.shift(*context.shift)
            self._course.shift(*context.shift)
        if context.zoom == 1:
            return
        before = self._motion.pose
        after = Pose(before.box.zoomed(context.zoom, self._scene.width, self._scene.height), before.angle)
        if not MIN_SIDE <= after.box.side <= MAX_ZOOM * self._scene.width:
            return
        # A new calibration changes the focal length too, and leaves the picture as it was.
        is_slight = abs(math.log(context.zoom)) < SLIGHT_ZOOM
        if is_slight or self._loss or self._model.sight(after).evidence > self._model.sight(before).evidence:
            self._motion.restart(after)
            self._sure_pose = self._sure_pose.grown(context.zoom)
            self._course = Course(self._scene.time, after)
            self._locator.reseed(after)

    def _claim(self, sighting: Sighting, context: Context) -> Result:
        self._unlearnt = sighting, context
        return self._reporter.claim(self._motion.pose, sighting)

    def _lose(self, unbroken: bool) -> Recovery | Wait:
        model, start = self._model, self._motion.pose
        guide = model.correlation if unbroken else None
        if not self._loss:
            model.roll_back()
            self._lost_at = self._scene.time
        self._motion.pose = self._sure_pose.at(*start.box.centre)
        self._loss = (
            Recovery(model, self._locator, self._search, self._motion, self._course, start, guide)
            if self._searches
            else Wait(self._locator, self._motion)
        )
        return self._loss
