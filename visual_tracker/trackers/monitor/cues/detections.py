"""A detector's boxes as evidence: they correct the target's box, name its distractors, and offer candidates.

They come late, so each batch is matched with where the target was in the frame that it was made on. A detector counts
only while it has mostly been finding the target, so one that finds other things, or nonsense, changes nothing.
"""

from __future__ import annotations

import collections
import math

import numpy as np

from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.poses import Pose

LATEST = 1.1
"""Seconds by which a batch may be late."""
MATCH_ABOVE, AMBIGUOUS_ABOVE = 0.4, 0.3
"""Overlaps: of the target's detection, and of a second one that makes it unclear which that is."""
MATCH_RATE, TRUSTED_ABOVE = 0.2, 0.45
CORRECTION_RATE, CORRECTION_FADES = 0.5, 3.0
"""The share of a detection's difference that is believed, and the seconds over which that is forgotten."""
RESIZING = 0.3
"""The share of the correction in size that each detection passes on to the locator."""
NEAREST = 6
"""Detections of one batch that are looked at, as distractors or as candidates."""


class DetectionCue:
    def __init__(self) -> None:
        self._past: collections.deque[tuple[float, Box | None]] = collections.deque()
        self._waiting: collections.deque[tuple[float, Array]] = collections.deque(maxlen=4)
        self._matching = 0.0
        self._correction: Array = np.zeros(4)
        """From the locator's box to the detector's: the shift in box sizes, and the logarithms of the growth."""
        self._corrected_at = 0.0
        self.others: list[Box] = []
        """The newest batch without the target, nearest first. It is empty but in the frame after a batch has come."""

    def add(self, time: float, boxes: Array) -> None:
        self._waiting.append((time, boxes))

    def observe(self, time: float, box: Box | None) -> None:
        """The locator's box in each frame, or None where the target is lost."""
        self._past.append((time, box))
        while self._past[0][0] < time - LATEST:
            self._past.popleft()

    def apply(self, now: float, pose: Pose) -> Pose:
        """Take in the batches that have come, and give the locator's pose with its share of their correction."""
        self.others = []
        while self._waiting:
            time, boxes = self._waiting.popleft()
            if not self._past or not now - LATEST <= time <= now:
                continue
            then = min(self._past, key=lambda each: abs(each[0] - time))[1]
            overlaps = overlap(boxes, then) if then else np.zeros(len(boxes))
            is_found = overlaps.max(initial=0) > MATCH_ABOVE
            if then:
                self._matching += MATCH_RATE * (is_found - self._matching)
            if self._matching < TRUSTED_ABOVE:
                continue
            if then and is_found and np.count_nonzero(overlaps > AMBIGUOUS_ABOVE) == 1:
                pose = self._correct(now, pose, then, Box(*boxes[overlaps.argmax()].tolist()))
            if is_found or not then:
                others = boxes[overlaps < AMBIGUOUS_ABOVE]
                distances = np.hypot(*(others[:, :2] + others[:, 2:] / 2 - pose.box.centre).T)
                self.others = [Box(*box) for box in others[distances.argsort()[:NEAREST]].tolist()]
        return pose

    def corrected(self, now: float, box: Box) -> Box:
        """The locator's box as the detector would draw it."""
        if not self._corrected_at:
            return box
        right, down, across, tall = self._faded(now).tolist()
        return box.moved(right * box.width, down * box.height).grown(math.exp(across), math.exp(tall))

    def located(self, now: float, detected: Box) -> Pose:
        """A detection as the locator would draw it."""
        right, down, across, tall = self._faded(now).tolist()
        box = detected.grown(math.exp(-across), math.exp(-tall))
        return Pose(box.moved(-right * box.width, -down * box.height))

    def _correct(self, now: float, pose: Pose, then: Box, detected: Box) -> Pose:
        size, correction = np.array(then[2:]), self._faded(now)
        difference = np.r_[np.subtract(detected.centre, then.centre) / size, np.log(detected[2:] / size)]
        correction += CORRECTION_RATE * (difference - correction)
        passed_on = RESIZING * correction[2:]
        correction[2:] -= passed_on
        self._correction, self._corrected_at = correction, now
        across, down = np.exp(passed_on).tolist()
        # Later batches may have been made before this change.
        self._past = collections.deque((time, box and box.grown(across, down)) for time, box in self._past)
        return pose.grown(across, down)

    def _faded(self, now: float) -> Array:
        return self._correction * math.exp((self._corrected_at - now) / CORRECTION_FADES)
