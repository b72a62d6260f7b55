"""A differential base with a pan head, and the camera's place on it."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

OPTICAL_AXES = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])


class Mount(NamedTuple):
    """Metres from the floor under the base's middle, and degrees. A positive tilt looks down."""

    height: float = 0.85
    tilt: float = 0.0
    yaw: float = 0.0
    roll: float = 0.0
    forward: float = 0.0
    left: float = 0.0


class Robot:
    def __init__(self, mount=None, acceleration=3.0, turn_acceleration=12.0):
        self.mount, self._accelerations = mount or Mount(), np.array([acceleration, turn_acceleration, math.inf])
        self.x = self.y = self.heading = self.pan = 0.0
        self.rates = np.zeros(3)
        """Speed, turn rate and pan rate."""
        self.command()

    def command(self, speed=0.0, turn_rate=0.0, pan_rate=0.0):
        self._wanted = np.array([speed, turn_rate, pan_rate])

    def advance(self, seconds):
        change = np.clip(self._wanted - self.rates, -self._accelerations * seconds, self._accelerations * seconds)
        distance, turn, pan = (self.rates + change * (0.5, 0.5, 1)) * seconds
        self.rates += change
        self.x += distance * math.cos(self.heading + turn / 2)
        self.y += distance * math.sin(self.heading + turn / 2)
        self.heading += turn
        self.pan += pan

    def base_pose(self):
        """4×4, from the base's frame to the world's."""
        return _pose(Rotation.from_euler("z", self.heading).as_matrix(), (self.x, self.y, 0))

    def camera_on_base(self):
        """4×4, from the optical frame to the base's."""
        mount = self.mount
        angles = np.radians([mount.yaw, mount.tilt, mount.roll]) + np.array([self.pan, 0, 0])
        rotation = Rotation.from_euler("ZYX", angles).as_matrix() @ OPTICAL_AXES
        return _pose(rotation, (mount.forward, mount.left, mount.height))


def _pose(rotation, translation):
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation, translation
    return pose
