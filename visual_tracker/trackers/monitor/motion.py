"""Where a target should be next, from its velocity in the picture and the camera's own motion."""

from __future__ import annotations

import math

from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

MOMENTUM = 0.5
"""The share of its last motion that a target is expected to repeat; hands and heads turn back as often as not."""
FARTHEST = 0.6
"""Target sides. After a jerk, a window that followed the velocity would leave the target behind."""
JERK = 0.8
"""Target sides in one frame."""
VELOCITY_RATE = 0.6
FIRST_ERROR, ERROR_RATE = 0.2, 0.15
COAST = 0.5
"""Seconds over which an unseen target's velocity fades."""


class Motion:
    def __init__(self, scene: Scene, pose: Pose) -> None:
        self._scene = scene
        self.restart(pose)

    def restart(self, pose: Pose) -> None:
        self.pose = pose.confined(self._scene.width, self._scene.height)
        self.error = FIRST_ERROR
        """The running mean of the target sides by which its velocity misses its next place."""
        self._velocity = 0j  # pixels a second; complex, because it is the lightest 2-vector

    def shift(self, right: float, down: float) -> None:
        """The camera is known to have moved the picture. The velocity stays the target's own."""
        self.pose = self.pose.moved(right, down)

    def expected(self, elapsed: float) -> Pose:
        """Where to look first."""
        step = MOMENTUM * min(elapsed, COAST) * self._velocity
        return self._shifted(step / max(abs(step) / (FARTHEST * self.pose.box.side), 1.0))

    def undeflected(self, elapsed: float) -> Pose:
        """Where it would be if it had kept its velocity."""
        step = min(elapsed, COAST) * self._velocity
        return self.pose.moved(step.real, step.imag)

    def carried(self) -> Pose:
        """Where it would be if only the camera had moved, which may be outside the picture."""
        return self.pose.moved(*self._scene.camera_shift() or (0, 0))

    def is_jerked(self) -> bool:
        """Whether the camera moved more than it does when it is following a target."""
        return self.carried().distance(self.pose) > JERK

    def follow_jerk(self) -> None:
        if self.is_jerked():
            self.restart(self.carried())

    def observe(self, pose: Pose, elapsed: float) -> None:
        step = complex(*pose.box.centre) - complex(*self.pose.box.centre)
        self.error += ERROR_RATE * (abs(step - self._velocity * elapsed) / pose.box.side - self.error)
        self._velocity += VELOCITY_RATE * (step / elapsed - self._velocity)
        self.pose = pose.confined(self._scene.width, self._scene.height)

    def coast(self, elapsed: float) -> None:
        self.pose = self._shifted(MOMENTUM * min(elapsed, COAST) * self._velocity)
        self._velocity *= math.exp(-elapsed / COAST)

    def _shifted(self, step: complex) -> Pose:
        return self.pose.moved(step.real, step.imag).confined(self._scene.width, self._scene.height)
