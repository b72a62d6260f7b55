"""A Kalman filter of one target's position and velocity in the world, at a nearly constant speed and turn."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from visual_tracker.stamps import SECOND
from visual_tracker.vision.arrays import Array

AGILITY = np.diag([0.05, 0.05, 0.03])
"""The variance that the velocity gains in a second, in (m/s)². It is a walker's, and z is up."""

TURN_RATE, TURN_MEMORY = 0.3, 4.0
"""The standard deviation of a course's turn, in radians a second, and the seconds for which a turn tends to last."""

FIRST_SPEED = 1.5
"""Metres a second: the standard deviation of a new target's velocity."""

GATE = 16.3
"""The squared Mahalanobis distance that holds 99.9% of sound measurements."""

LEAP, LEAP_SPEED = 0.3, 1.0
"""Metres, and more for each second unseen, that are always within reach: a dart is far sharper than AGILITY."""

SURPRISE = 6.0
"""A squared distance beyond this hints at a manoeuvre, and so the velocity is trusted less."""


class Measurement(NamedTuple):
    position: Array
    noise: Array
    """The 3×3 covariance of the error that changes from frame to frame."""
    bias: Array
    """Likewise of the error that lasts, and which no filter can average away."""


class MotionFilter:
    def __init__(self, first: Measurement, stamp_ns: int) -> None:
        self.state = np.concatenate([first.position, np.zeros(4)])
        """Position, velocity, and the rate at which the velocity turns about z."""
        self.measured_ns = self._stamp_ns = stamp_ns
        self._covariance, self._bias = np.diag([0, 0, 0, *[FIRST_SPEED] * 3, TURN_RATE]) ** 2, first.bias
        self._covariance[:3, :3] = first.noise

    @property
    def covariance(self) -> Array:
        covariance = self._covariance[:6, :6].copy()
        covariance[:3, :3] += self._bias
        return covariance

    def position_at(self, stamp_ns: int) -> Array:
        return self.state[:3] + self.state[3:6] * ((stamp_ns - self._stamp_ns) / SECOND)

    def predict(self, stamp_ns: int) -> None:
        elapsed, self._stamp_ns = (stamp_ns - self._stamp_ns) / SECOND, stamp_ns
        east, north, _, turn_rate = self.state[3:].tolist()
        kept = math.exp(-elapsed / TURN_MEMORY)
        cos, sin = math.cos(turn_rate * elapsed), math.sin(turn_rate * elapsed)
        motion = np.eye(7)
        motion[0, 3] = motion[1, 4] = motion[2, 5] = elapsed
        motion[3, 3], motion[3, 4], motion[4, 3], motion[4, 4], motion[6, 6] = cos, -sin, sin, cos, kept
        self.state = motion @ self.state
        motion[3, 6], motion[4, 6] = -north * elapsed, east * elapsed  # Now it is the motion's Jacobian.
        self._covariance = motion @ self._covariance @ motion.T
        spread = np.array([[elapsed**3 / 3, elapsed**2 / 2], [elapsed**2 / 2, elapsed]])
        self._covariance[:6, :6] += (spread[:, None, :, None] * AGILITY[:, None]).reshape(6, 6)
        self._covariance[6, 6] += TURN_RATE**2 * (1 - kept**2)

    def correct(self, measurement: Measurement) -> bool:
        """False, and no change, if the target cannot have got there."""
        innovation = measurement.position - self.state[:3]
        weight = np.linalg.inv(self._covariance[:3, :3] + measurement.noise)
        surprise = innovation @ weight @ innovation
        reach = LEAP + LEAP_SPEED * (self._stamp_ns - self.measured_ns) / SECOND
        if surprise > GATE and innovation @ innovation > reach**2:
            return False
        gain = self._covariance[:, :3] @ weight
        change = gain @ innovation
        self.state = self.state + change
        covariance = self._covariance - gain @ self._covariance[:3]
        if surprise > SURPRISE:
            covariance += np.outer(change, change)
        self._covariance = (covariance + covariance.T) / 2
        self.measured_ns, self._bias = self._stamp_ns, measurement.bias
        return True
