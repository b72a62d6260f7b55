"""Whether a box has stopped on the scenery: its pixels were just the same while the target was somewhere else.

So were they if it has stopped looking like the target, and nothing in it has stirred since.
Places are compared as they lie in the picture, so the cue is silent while the camera moves.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from visual_tracker.trackers.monitor.evidence import Terms
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

KEEP_EVERY, KEPT = 1.0, 3
"""Seconds between stills, and how many are kept. The first stays for good."""
SAMPLES_ACROSS_TARGET, MOST_ACROSS_IMAGE = 20, 400
CORE = 0.7
"""The part of a box that is mostly target."""
MOTIONLESS_FOR, MOTIONLESS_ABOVE = 0.15, 0.85
"""Seconds, and the share of a box that must be the same."""
MEAN_RATE, MOST_USUAL = 0.2, 0.5
SAME_WITHIN = 8
"""Grey levels."""


class Still(NamedTuple):
    time: float
    stride: int
    pixels: Image
    elsewhere: Image
    """1 where the target was not."""


class SceneryCue:
    def __init__(self, scene: Scene, pose: Pose) -> None:
        self._scene = scene
        self._stills = [self._still(pose)]
        self._mean = 0.0
        self._in_doubt: Still | None = None

    def read(self, pose: Pose) -> Terms:
        """A roomy box always holds some scenery, so only what is more than usual counts."""
        excess = max(self._share(pose) - self._mean, 0.0)
        if self._in_doubt and self._scene.time > self._in_doubt.time + MOTIONLESS_FOR:
            motionless = self._unchanged(self._in_doubt, pose.upright.grown(CORE))
            excess = max(excess, (motionless - MOTIONLESS_ABOVE) / (1 - MOTIONLESS_ABOVE))
        return {"scenery": -excess}

    def doubt(self, pose: Pose) -> None:
        """Call on each claimed sighting that is unlike the target."""
        if not self._in_doubt or self._scene.time > self._in_doubt.time + KEEP_EVERY:
            still = self._still(pose)
            self._in_doubt = still._replace(elsewhere=np.ones_like(still.elsewhere))

    def remember(self, pose: Pose) -> None:
        """Call on each sure sighting."""
        self._in_doubt = None
        self._mean += MEAN_RATE * (min(self._share(pose), MOST_USUAL) - self._mean)
        if self._scene.time >= self._stills[-1].time + KEEP_EVERY:
            self._stills.append(self._still(pose))
            del self._stills[1 : 1 - KEPT]

    def _share(self, pose: Pose) -> float:
        core = pose.upright.grown(CORE)
        return max(self._unchanged(still, core) for still in self._stills)

    def _still(self, pose: Pose) -> Still:
        scene = self._scene
        stride = math.ceil(max(pose.box.side / SAMPLES_ACROSS_TARGET, scene.width / MOST_ACROSS_IMAGE))
        pixels = scene.image[::stride, ::stride].copy()
        elsewhere = np.ones(pixels.shape[:2], np.uint8)
        elsewhere[_samples(pose.upright.grown(CORE), stride)] = 0
        return Still(scene.time, stride, pixels, elsewhere)

    def _unchanged(self, still: Still, box: Box) -> float:
        inside = _samples(box, still.stride)
        elsewhere = still.elsewhere[inside]
        if not elsewhere.size or not cv2.countNonZero(elsewhere):
            return 0.0
        now = self._scene.image[:: still.stride, :: still.stride][inside].copy()
        difference = cv2.blur(cv2.absdiff(now, still.pixels[inside]), (3, 3))
        same = cv2.inRange(difference, (0,) * 4, (SAME_WITHIN,) * 4)
        return cv2.countNonZero(same & elsewhere) / elsewhere.size


def _samples(box: Box, stride: int) -> tuple[slice, slice]:
    left, top, right, bottom = (
        max(round(edge / stride), 0) for edge in (box.x, box.y, box.x + box.width, box.y + box.height)
    )
    return slice(top, bottom), slice(left, right)
