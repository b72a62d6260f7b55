"""Runs `fusion`, and records the terms of every place that its monitor judges, with what was true of that place."""

import contextlib
import math
from typing import NamedTuple
from unittest import mock

import numpy as np

from fitting.trials import runs
from visual_tracker.trackers import create_tracker
from visual_tracker.trackers.monitor import evidence
from visual_tracker.trackers.monitor.monitor import Monitor
from visual_tracker.trackers.monitor.recovery import Belief, Recovery
from visual_tracker.trackers.monitor.reporting import reporter
from visual_tracker.vision.boxes import overlap
from visual_tracker.vision.poses import Pose

ON_TARGET_ABOVE, ELSEWHERE_BELOW = 0.4, 0.12
TAUGHT_EVIDENCE = 2.5
WATCHED_FOR = 0.8
STRANGERS, STRANGERS_EVERY = 2, 0.3
MOST_AFTER_SLIDING = 25
"""Frames claimed elsewhere. After that the model has learnt the wrong thing, and no weights could tell."""


class Sample(NamedTuple):
    role: str
    """`kept` for the place being followed, `candidate` after a loss, `stranger` for another person, or `claimed`."""
    terms: dict
    is_right: bool


def record(task, weights, stage):
    """The samples of each of the task's runs.

    The truth steers the monitor, so that the samples do not depend on the weights that they are to replace. For
    `appearance` it keeps a clearly visible target, and is shown the strangers nearby. For `taking` it takes only the
    target, and only after watching it for a while; left alone, it would sample just the ones that it fails to take.
    """
    evidence.WEIGHTS.update(weights)
    return [Recorder(task.kind == "people", stage).run(frames) for frames in runs(task)]


class Recorder:
    def __init__(self, is_crowd, stage):
        self._is_crowd, self._stage, self._taught = is_crowd, stage, stage == "appearance"
        self._right_since = math.inf
        self._samples, self._strangers_at, self._slid = [], 0.0, 0

    def run(self, frames):
        frames, tracker = iter(frames), create_tracker("fusion")
        first = next(frames)
        tracker.init(first.image, first.truth, first.time)
        with (
            self._tapped(Monitor, "judged", self._kept),
            self._tapped(Recovery, "judged", self._candidate),
            self._tapped(reporter.Reporter, "claim", self._claimed),
            mock.patch.object(Belief, "is_verified", property(self._is_verified))
            if self._stage == "taking"
            else contextlib.nullcontext(),
        ):
            for self._frame in frames:
                result = tracker.update(self._frame.image, self._frame.time)
                shared = self._overlap(Pose(result.box))
                if result.found:
                    self._samples.append(Sample("claimed", self._claim_terms, shared > 0.5))
                self._slid = self._slid + result.found if shared < ELSEWHERE_BELOW else 0
                if self._slid > MOST_AFTER_SLIDING and self._stage != "confidence":
                    break
        return self._samples

    @staticmethod
    def _tapped(owner, name, tap):
        method = getattr(owner, name)
        return mock.patch.object(owner, name, lambda *arguments: tap(method(*arguments), *arguments))

    def _kept(self, judged, monitor, sighting):
        on_target = self._overlap(sighting.pose) > ON_TARGET_ABOVE
        if sighting.examined:
            self._add("kept", sighting, {}, followed=True)
            if self._taught and on_target and self._frame.time >= self._strangers_at:
                self._strangers_at = self._frame.time + STRANGERS_EVERY
                self._show_strangers(monitor._model, sighting.pose)
        return self._corrected(judged)

    def _candidate(self, judged, recovery, sighting, unbroken, velocity):
        self._add("candidate", sighting, recovery.circumstances(sighting, unbroken, velocity), followed=unbroken)
        if self._overlap(sighting.pose) > ON_TARGET_ABOVE and self._frame.seen:
            self._right_since, self._right_at = min(self._right_since, self._frame.time), self._frame.time
        return self._corrected(judged)

    def _is_verified(self, belief):
        return self._frame.time >= self._right_since + WATCHED_FOR and self._right_at == self._frame.time

    def _claimed(self, result, _, pose, sighting):
        self._right_since = math.inf
        self._claim_terms = reporter.confidence_terms(sighting)
        return result

    def _show_strangers(self, model, pose):
        boxes = self._frame.strangers
        boxes = boxes[abs(np.log(boxes[:, 3] / pose.box.height)) < 0.4]
        for box in sorted(boxes, key=lambda box: abs(box[:2] - pose.box[:2]).sum())[:STRANGERS]:
            sighting = model.sight(pose.at(*box[:2] + box[2:] / 2).grown(box[3] / pose.box.height), followed=False)
            if overlap(sighting.pose.upright, box) > 0.3 and self._overlap(sighting.pose) < ELSEWHERE_BELOW:
                self._samples.append(Sample("stranger", sighting.terms, False))

    def _add(self, role, sighting, circumstances, followed):
        # A person's annotation often ends while they are still in the picture.
        if self._is_crowd and followed and np.isnan(self._frame.truth.x) and sighting.terms["outside_across"] > -0.05:
            return
        shared = self._overlap(sighting.pose)
        if shared < ELSEWHERE_BELOW or (shared > ON_TARGET_ABOVE and self._frame.seen):
            self._samples.append(Sample(role, sighting.terms | circumstances, shared > ON_TARGET_ABOVE))

    def _corrected(self, sighting):
        if self._taught and self._frame.seen and self._overlap(sighting.pose) > ON_TARGET_ABOVE:
            return sighting._replace(evidence=max(sighting.evidence, TAUGHT_EVIDENCE))
        return sighting

    def _overlap(self, pose):
        return float(np.nan_to_num(overlap(pose.upright, self._frame.truth)))
