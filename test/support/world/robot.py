"""A differential base with a pan head, and the camera's place on it."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

OPTICAL_AXES = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])


WORLD_FRAME, BASE_FRAME, HEAD_FRAME, CAMERA_FRAME = "odom", "base_link", "head", "camera_optical"


class Drift(NamedTuple):
    """How odometry errs."""

    distance: float = 0.02
    turn: float = 0.01
    """Shares of what the base does."""
    veer: float = math.radians(0.2)
    """Radians a second."""
    jitter: float = math.radians(0.1)
    """Of each reading of the heading and of the head's angle."""


class Mount(NamedTuple):
    """Metres from the floor under the base's middle, and degrees. A positive tilt looks down."""

    height: float = 0.85
    tilt: float = 0.0
    yaw: float = 0.0
    roll: float = 0.0
    forward: float = 0.0
    left: float = 0.0


class Robot:
    def __init__(self, mount=None, acceleration=3.0, turn_acceleration=12.0, drift=None):
        self.mount, self._accelerations = mount or Mount(), np.array([acceleration, turn_acceleration, math.inf])
        self.x = self.y = self.heading = self.pan = 0.0
        self.rates = np.zeros(3)
        """Speed, turn rate and pan rate."""
        self._drift, self._random = drift or Drift(), np.random.default_rng(0)
        self._odometry = np.zeros(3)
        """Where it believes that it is: x, y and heading."""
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
        distance, turn = (
            distance * (1 + self._drift.distance),
            turn * (1 + self._drift.turn) + self._drift.veer * seconds,
        )
        course = self._odometry[2] + turn / 2
        self._odometry += distance * math.cos(course), distance * math.sin(course), turn

    def in_odometry(self, point):
        """Where a point of the floor is in the odometry's frame, which drifts with the robot's belief."""
        offset = np.append(np.subtract(point, (self.x, self.y)), 0)
        return Rotation.from_euler("z", self._odometry[2] - self.heading).apply(offset)[:2] + self._odometry[:2]

    def moving_links(self):
        """Parent, child and 4×4 pose of what goes on /tf."""
        mount, (x, y, heading) = self.mount, self._odometry
        angles = np.array([heading, self.pan]) + self._random.normal(0, self._drift.jitter, 2)
        base, head = (Rotation.from_euler("z", angle).as_matrix() for angle in angles)
        return [
            (WORLD_FRAME, BASE_FRAME, _pose(base, (x, y, 0))),
            (BASE_FRAME, HEAD_FRAME, _pose(head, (mount.forward, mount.left, mount.height))),
        ]

    def fixed_links(self):
        """Likewise for /tf_static."""
        return [(HEAD_FRAME, CAMERA_FRAME, _pose(self._camera_axes(0), (0, 0, 0)))]

    def base_pose(self):
        """4×4, from the base's frame to the world's."""
        return _pose(Rotation.from_euler("z", self.heading).as_matrix(), (self.x, self.y, 0))

    def camera_on_base(self):
        """4×4, from the optical frame to the base's."""
        mount = self.mount
        return _pose(self._camera_axes(self.pan), (mount.forward, mount.left, mount.height))

    def _camera_axes(self, pan):
        angles = np.radians([self.mount.yaw, self.mount.tilt, self.mount.roll]) + np.array([pan, 0, 0])
        return Rotation.from_euler("ZYX", angles).as_matrix() @ OPTICAL_AXES


def _pose(rotation, translation):
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation, translation
    return pose
