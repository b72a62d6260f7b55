"""Carries a sighting through the next frames by its grey pixels, which costs far less than the filter.

While the picture in the box has hardly changed, neither has the evidence for it.
"""

from __future__ import annotations

import cv2

from visual_tracker.trackers.monitor.model import Sighting
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.correlation.responses import find_peak
from visual_tracker.vision.patches import cut, grey
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

CORE = 0.65
"""The part of a box that is matched: its rim is often background."""
PIXELS, REACH = 21, 8
"""Across the core, and on each side of it."""
LIFETIMES = ((0.06, 0.82), (0.09, 0.92))
"""Seconds for which a key frame serves, each with the correlation that is needed for that."""


class KeyFrame:
    def __init__(self, scene: Scene, sighting: Sighting) -> None:
        self._scene, self._sighting, self._time = scene, sighting, scene.time
        self._template = self._cut(sighting.pose, PIXELS)

    def carried(self, expected: Pose) -> Sighting | None:
        """The same sighting at its place near `expected` in the current frame; None if it needs looking at anew."""
        age = self._scene.time - self._time
        least = next((correlation for lifetime, correlation in LIFETIMES if age < lifetime), None)
        if least is None or not self._scene.since_light_step:
            return None
        near = self._sighting.pose.at(*expected.box.centre)
        match = cv2.matchTemplate(self._cut(near, PIXELS + 2 * REACH), self._template, cv2.TM_CCOEFF_NORMED)
        right, down, height = find_peak(match)
        if height < least or max(abs(right), abs(down)) > REACH - 1:
            return None
        place = near.slid(right * CORE / PIXELS, down * CORE / PIXELS).box.centre
        fix = self._sighting.fix._replace(pose=expected.at(*place))
        return self._sighting._replace(fix=fix, examined=False, located=False, surprise=0.0)

    def _cut(self, pose: Pose, pixels: int) -> Image:
        return grey(cut(self._scene.image, pose.box.grown(CORE * pixels / PIXELS), (pixels, pixels), pose.angle))
