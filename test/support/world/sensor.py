"""A pinhole camera with aligned depth, and what spoils its pictures."""

import functools
import math

import cv2
import numpy as np

from support.projected_scene import camera_info

SPARE_ROWS = 64
"""Noise is made once, and each frame takes it from another row on."""


class Sensor:
    def __init__(
        self, size=(480, 360), field_of_view=70.0, noise=2.0, depth_noise=0.003, depth_bias=0.0, depth_limits=(0.3, 10)
    ):
        """The field of view is horizontal. `noise` is in grey levels; depth's errors in metres at 1 m, and grow."""
        self.depth_bias = depth_bias
        self.size, self.noise, self.depth_noise, self.depth_limits = size, noise, depth_noise, depth_limits
        focal = size[0] / 2 / math.tan(math.radians(field_of_view) / 2)
        self.matrix = np.array([[focal, 0, (size[0] - 1) / 2], [0, focal, (size[1] - 1) / 2], [0, 0, 1]])
        self._random = np.random.default_rng(0)

    def info(self):
        """With the fields of a CameraInfo."""
        k, p = self.matrix.ravel().tolist(), np.c_[self.matrix, np.zeros(3)].ravel().tolist()
        return camera_info(width=self.size[0], height=self.size[1], k=k, p=p)

    def colour(self, picture, sweep=0.0):
        """`sweep` is the radians that the camera turned during the exposure."""
        picture = cv2.GaussianBlur(picture, (3, 3), 0.6)
        if (smear := round(abs(sweep) * self.matrix[0, 0])) > 1:
            picture = cv2.blur(picture, (smear | 1, 1))
        brighter, darker = (self._some_of(_grain(self.size, self.noise)) for _ in range(2))
        return cv2.subtract(cv2.add(picture, brighter), darker)

    def depth(self, inverse_depth):
        """Metres, with NaN where there is no reading. As in a stereo camera, the noise is in the disparity."""
        nearness = inverse_depth - self.depth_bias + self._some_of(_speckle(self.size, self.depth_noise))
        nearest, farthest = self.depth_limits
        measured = cv2.inRange(nearness, 1 / farthest, 1 / nearest)
        return cv2.copyTo(cv2.divide(1.0, nearness), measured, np.full_like(nearness, np.nan))

    def _some_of(self, noise):
        return noise[self._random.integers(SPARE_ROWS) :][: self.size[1]]


@functools.cache
def _grain(size, deviation):
    grain = np.random.default_rng(0).normal(4 * deviation, deviation / math.sqrt(2), (size[1] + SPARE_ROWS, size[0], 3))
    return grain.round().clip(0, 255).astype(np.uint8)


@functools.cache
def _speckle(size, deviation):
    random = np.random.default_rng(0)
    speckle = random.normal(0, deviation, (size[1] + SPARE_ROWS, size[0])).astype(np.float32)
    if deviation:
        speckle[random.random(speckle.shape) < 0.02] = -np.inf
    return speckle
