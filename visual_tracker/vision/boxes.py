"""Axis-aligned boxes in float pixels, with the origin at the first pixel's corner."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from visual_tracker.vision.arrays import Array

MIN_SIDE = 2.0
"""Pixels. A thinner box holds no gradient to follow."""

EDGE_MARGIN = 1.0
"""Pixels. A box this near the image's edge counts as cut by it."""


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, centre_x: float, centre_y: float, width: float, height: float) -> Box:
        return cls(float(centre_x - width / 2), float(centre_y - height / 2), float(width), float(height))

    @classmethod
    def between(cls, x: float, y: float, other_x: float, other_y: float) -> Box:
        """From two opposite corners, in either order."""
        return cls(min(x, other_x), min(y, other_y), abs(x - other_x), abs(y - other_y))

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def side(self) -> float:
        """The side of a square of the same area."""
        return math.sqrt(self.area)

    def moved(self, right: float, down: float) -> Box:
        return Box(float(self.x + right), float(self.y + down), self.width, self.height)

    def grown(self, across: float, down: float | None = None) -> Box:
        """The box scaled about its centre; one factor serves both axes."""
        return Box.around(*self.centre, self.width * across, self.height * (across if down is None else down))

    def rescaled(self, across: float, down: float) -> Box:
        """The same box in an image that was resized by these factors."""
        return Box(self.x * across, self.y * down, self.width * across, self.height * down)

    def zoomed(self, factor: float, image_width: float, image_height: float) -> Box:
        """The same box once the lens has magnified the image about its middle."""
        return self.rescaled(factor, factor).moved((1 - factor) * image_width / 2, (1 - factor) * image_height / 2)

    def clipped(self, image_width: float, image_height: float) -> Box:
        """The part inside an image, which has no area if the box lies outside."""
        left, top = min(max(self.x, 0.0), image_width), min(max(self.y, 0.0), image_height)
        right, bottom = min(self.x + self.width, image_width), min(self.y + self.height, image_height)
        return Box(float(left), float(top), max(right - left, 0.0), max(bottom - top, 0.0))

    def visible_fraction(self, image_width: float, image_height: float) -> float:
        return self.clipped(image_width, image_height).area / self.area

    def is_cut(self, image_width: float, image_height: float) -> tuple[bool, bool]:
        """By the image's sides, and by its top or bottom."""
        across, down = min(self.x, image_width - self.x - self.width), min(self.y, image_height - self.y - self.height)
        return bool(across < EDGE_MARGIN), bool(down < EDGE_MARGIN)

    def confined(self, image_width: float, image_height: float) -> Box:
        """The nearest box of this size whose centre is inside an image."""
        x, y = self.centre
        return self.moved(min(max(x, 0.0), image_width) - x, min(max(y, 0.0), image_height) - y)


def as_box(value: Any) -> Box:
    """A box from four numbers or the text `x,y,width,height`; ValueError names what is wrong."""
    try:
        box = Box(*map(float, value.split(",") if isinstance(value, str) else value))
    except (TypeError, ValueError):
        raise ValueError(f"a box is four numbers, x,y,width,height; got {value!r}") from None
    if not all(map(math.isfinite, box)):
        raise ValueError(f"a box's numbers must be finite; got {tuple(box)}")
    if min(box.width, box.height) < MIN_SIDE:
        raise ValueError(f"a box's width and height must be at least {MIN_SIDE:g} pixels; got {tuple(box)}")
    return box


def overlap(first: Box | Array, second: Box | Array) -> Array:
    """Intersection over union of boxes shaped (..., 4), which broadcast. NaN boxes give NaN."""
    a, b = np.asarray(first, float), np.asarray(second, float)
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    shared = np.maximum(sides, 0).prod(-1)
    union = a[..., 2:].prod(-1) + b[..., 2:].prod(-1) - shared
    return np.asarray(np.minimum(shared / np.maximum(union, np.finfo(float).tiny), 1.0))
