"""Whether a box has stopped on the scenery: its pixels were just the same while the target was somewhere else.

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

    def read(self, pose: Pose) -> Terms:
        core = pose.upright.grown(CORE)
        return {"scenery": -max(self._unchanged(still, core) for still in self._stills)}

    def remember(self, pose: Pose) -> None:
        """Call on each sure sighting."""
        if self._scene.time >= self._stills[-1].time + KEEP_EVERY:
            self._stills.append(self._still(pose))
            del self._stills[1 : 1 - KEPT]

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
        if not elsewhere.any():
            return 0.0
        now = self._scene.image[:: still.stride, :: still.stride][inside].copy()
        difference = cv2.blur(cv2.absdiff(now, still.pixels[inside]), (3, 3))
        same = np.atleast_3d(difference).max(2) <= SAME_WITHIN
        return np.count_nonzero(same & elsewhere) / elsewhere.size


def _samples(box: Box, stride: int) -> tuple[slice, slice]:
    left, top, right, bottom = (
        max(round(edge / stride), 0) for edge in (box.x, box.y, box.x + box.width, box.y + box.height)
    )
    return slice(top, bottom), slice(left, right)
