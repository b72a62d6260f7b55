"""Boxes that may be turned."""

from __future__ import annotations

import math
from typing import NamedTuple

from visual_tracker.vision.boxes import Box


class Pose(NamedTuple):
    box: Box
    """The target's centre, and its size along its own axes."""
    angle: float = 0.0
    """Radians clockwise."""

    @property
    def upright(self) -> Box:
        """The box around the ellipse that fills the turned one; few targets reach into their corners."""
        _, _, width, height = self.box
        cosine, sine = math.cos(self.angle), math.sin(self.angle)
        across, down = math.hypot(width * cosine, height * sine), math.hypot(width * sine, height * cosine)
        return Box.around(*self.box.centre, across, down)

    def at(self, x: float, y: float) -> Pose:
        return Pose(Box.around(x, y, self.box.width, self.box.height), self.angle)

    def moved(self, right: float, down: float) -> Pose:
        return Pose(self.box.moved(right, down), self.angle)

    def grown(self, across: float, down: float | None = None) -> Pose:
        return Pose(self.box.grown(across, down), self.angle)

    def stretched(self, across: float, down: float) -> Pose:
        """Grown by about these factors along the image's axes."""
        level = math.cos(self.angle) ** 2
        return self.grown(across**level * down ** (1 - level), down**level * across ** (1 - level))

    def confined(self, image_width: float, image_height: float) -> Pose:
        return Pose(self.box.confined(image_width, image_height), self.angle)

    def slid(self, across: float, down: float) -> Pose:
        """Moved along its own axes, by these shares of its width and height."""
        across, down = across * self.box.width, down * self.box.height
        cosine, sine = math.cos(self.angle), math.sin(self.angle)
        return self.moved(cosine * across - sine * down, sine * across + cosine * down)

    def reshaped(self, growth: float, widening: float = 0.0, turn: float = 0.0) -> Pose:
        """With growth and widening as logarithms of factors, and the turn in radians."""
        return Pose(self.box.grown(math.exp(growth + widening), math.exp(growth - widening)), self.angle + turn)

    def shaped_toward(self, other: Pose, share: float) -> Pose:
        across, down = (other.box.width / self.box.width) ** share, (other.box.height / self.box.height) ** share
        return Pose(self.box.grown(across, down), self.angle + share * (other.angle - self.angle))

    def reshaping(self, other: Pose) -> float:
        """The largest difference in the logarithm of a side, or in angle."""
        across, down = math.log(other.box.width / self.box.width), math.log(other.box.height / self.box.height)
        return max(abs(across), abs(down), abs(other.angle - self.angle))

    def distance(self, other: Pose) -> float:
        """Between the centres, in sides of this one."""
        return math.dist(self.box.centre, other.box.centre) / self.box.side
