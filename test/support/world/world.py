"""Everything in one place and time, and what the robot's camera sees of it."""

import functools
import math
from typing import NamedTuple

import numpy as np

from support.world.canvas import Canvas
from support.world.robot import Robot
from support.world.scenery import furnished_room
from support.world.sensor import Sensor
from visual_tracker.vision.boxes import Box

EXPOSURE = MOMENT = 0.01


class Truth(NamedTuple):
    """Of one person in one frame."""

    box: Box
    """Of the part within the image, hidden or not."""
    in_view: float
    """The share of their whole box that is within the image."""
    pixels: int
    """That show them."""
    range: float
    """From the camera to their upright axis, at the middle of the part within the image."""
    distance: float
    """Along the floor."""
    bearing: float
    """Radians from the base's heading, left positive."""
    crouch: float
    place: np.ndarray
    """East and north in the odometry's frame."""
    velocity: np.ndarray
    """Over the ground, on that frame's axes."""


class View:
    def __init__(self, world):
        time, robot, self._sensor = world.time, world.robot, world.sensor
        self._canvas = canvas = Canvas(world.sensor, robot.base_pose() @ robot.camera_on_base())
        for panel in world.scenery:
            panel.draw(canvas, time)
        figures = [person.draw(canvas, time, label) for label, person in enumerate(world.people, 1)]
        self.labels = canvas.labels
        """Each pixel's person, counted from 1."""
        self.image = world.sensor.colour(canvas.colour, EXPOSURE * robot.rates[1:].sum())
        self.truths = [self._truth(world, index, *figure) for index, figure in enumerate(figures)]
        self._holes = [label for label, each in enumerate(world.people, 1) if each.hole[0] <= time < each.hole[1]]

    @functools.cached_property
    def depth(self):
        depth = self._sensor.depth(self._canvas.inverse_depth)
        for label in self._holes:
            depth[self.labels == label] = np.nan
        return depth

    def _truth(self, world, index, outline, crown):
        canvas, person = self._canvas, world.people[index]
        whole = Box.between(*outline.min(axis=0), *outline.max(axis=0) + 1) if len(outline) else Box(-2, -2, 1, 1)
        place = person.position(world.time)
        axis = np.column_stack([np.tile(place, (41, 1)), np.linspace(0, crown, 41)])
        _, rows, depths = canvas.project(axis).T
        shown = axis[(rows >= 0) & (rows < canvas.size[1] * depths)]
        offset = (shown if len(shown) else axis).mean(axis=0) - canvas.eye
        believed = world.robot.in_odometry(place)
        return Truth(
            whole.clipped(*canvas.size),
            whole.visible_fraction(*canvas.size),
            np.count_nonzero(self.labels == index + 1),
            float(np.linalg.norm(offset)),
            math.hypot(*offset[:2]),
            math.remainder(math.atan2(offset[1], offset[0]) - world.robot.heading, math.tau),
            person.crouching(world.time),
            believed,
            (world.robot.in_odometry(person.position(world.time + MOMENT)) - believed) / MOMENT,
        )


class World:
    def __init__(self, people, scenery=None, robot=None, sensor=None):
        """The first person is the target."""
        self.people, self.scenery = people, furnished_room() if scenery is None else scenery
        self.robot, self.sensor = robot or Robot(), sensor or Sensor()
        self.time = 0.0

    def advance(self, seconds):
        self.robot.advance(seconds)
        self.time += seconds

    def view(self):
        return View(self)
