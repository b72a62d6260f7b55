"""A wheeled robot with a camera, in a flat world with a poster that walks, and for a while a board in front of it."""

import math

import cv2
import numpy as np
from skimage import data

from visual_tracker.media.compositing import paste
from visual_tracker.vision.boxes import Box

WIDTH, HEIGHT, FIELD_OF_VIEW = 400, 300, 70.0
FOCAL = WIDTH / 2 / math.tan(math.radians(FIELD_OF_VIEW / 2))
PERIOD, EXPOSURE = 1 / 30, 0.02
TARGET_SIZE = 0.4
HIDDEN_FROM, HIDDEN_UNTIL, WALK_ENDS = 6.0, 7.5, 11.0
BOARD_SLIDE = 0.2
"""Seconds that the board takes to cover the target, and to uncover it."""


def target_at(time):
    """Metres east and north: it walks away at 0.2 m/s and weaves at up to 0.5 m/s."""
    time = min(time, WALK_ENDS)
    return 2.0 + 0.2 * time, 0.6 * math.cos(0.8 * time)


class SimulatedRobot:
    def __init__(self):
        self.time = self.x = self.y = self.heading = self.speed = self.turn_rate = 0.0
        photographs = [cv2.resize(photo(), (450, HEIGHT)) for photo in (data.rocket, data.coffee, data.chelsea)]
        self._panorama = np.ascontiguousarray(np.hstack(photographs)[..., ::-1])
        self._poster = cv2.resize(data.astronaut()[20:260, 100:340, ::-1], (96, 96), interpolation=cv2.INTER_AREA)
        self._board = cv2.cvtColor(cv2.resize(data.brick(), (128, 128)), cv2.COLOR_GRAY2BGR)

    def advance(self, seconds):
        self.x += self.speed * math.cos(self.heading) * seconds
        self.y += self.speed * math.sin(self.heading) * seconds
        self.heading += self.turn_rate * seconds
        self.time += seconds

    def sight(self, ago=0.0):
        """The target's true bearing, left positive, and its distance."""
        east, north = target_at(self.time - ago)
        bearing = math.atan2(north - self.y, east - self.x) - (self.heading - self.turn_rate * ago)
        return bearing, math.hypot(east - self.x, north - self.y)

    def box(self, ago=0.0):
        bearing, distance = self.sight(ago)
        side = FOCAL * TARGET_SIZE / (distance * math.cos(bearing))
        return Box.around(WIDTH / 2 - FOCAL * math.tan(bearing), HEIGHT / 2, side, side)

    def photograph(self):
        """The mean of several instants in the exposure, which blurs whatever moves."""
        instants = [self._view(ago) for ago in np.linspace(-EXPOSURE / 2, EXPOSURE / 2, 4)]
        return (np.sum(instants, axis=0, dtype=np.uint16) // len(instants)).astype(np.uint8)

    def _view(self, ago):
        left = (self._panorama.shape[1] - WIDTH) / 2 - FOCAL * (self.heading - self.turn_rate * ago)
        image = cv2.warpAffine(self._panorama, np.array([[1, 0, -left], [0, 1, 0]]), (WIDTH, HEIGHT))
        box, time = self.box(ago), self.time - ago
        paste(image, self._poster, box)
        if HIDDEN_FROM - 2 * BOARD_SLIDE < time < HIDDEN_UNTIL + 2 * BOARD_SLIDE:
            slide = (min(time - HIDDEN_FROM, 0) + max(time - HIDDEN_UNTIL, 0)) / BOARD_SLIDE
            paste(image, self._board, box.grown(1.6, 2.5).moved(1.3 * box.width * slide, 0))
        return image
