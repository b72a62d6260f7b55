"""The pixels that a target would span if it stood upright and uncut: the larger of what its box and its flow say.

The box does not drift, but it lags an approach and shrinks with a crouch. The flow is quick and follows the rigid part
of the target, but drifts. So the flow leads, and gives way to the box only by as much as it may have erred.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from visual_tracker.targets.geometry.looming import Growth, KeyFrame
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box

YIELD_TO_LARGER = 4.0
"""Standard errors of the flow, for each key frame, by which it gives way to a larger box, and so to a shorter range."""

YIELD_TO_SMALLER = 50.0
"""Likewise, in squared errors: a flow that is good to half a percent hardly gives way, and a poor one soon does."""

CAUTION, MOST_CAUTION = 0.3, 0.08
"""Where the box lags, the flow alone holds the size, and a margin is added: this share of the lag, up to this much."""

MOMENTUM = 0.7
"""The share of one frame's growth that is expected in the next."""

LEAP = 0.2
"""A box that grows or shrinks by more at once has followed a zoom, or found its target again."""

CLEAR_SQUASH = 0.02
"""Less of a difference between the growth of width and height is noise."""


class _Extent(NamedTuple):
    """Logarithms of pixels."""

    height: float
    squash: float = 0.0
    """How much more its width has grown than its height, as in a crouch."""

    @property
    def upright(self) -> float:
        return self.height + self.squash

    def grown(self, growth: Growth) -> _Extent:
        flattening = growth.across - growth.down
        flattening = 0.0 if 0 < flattening < CLEAR_SQUASH else flattening
        return _Extent(self.height + growth.down, max(self.squash + flattening, 0.0))


class ApparentSize:
    def __init__(self, image: Image | None, box: Box) -> None:
        self._extent = _Extent(math.log(box.height))
        self._box, self._momentum = box, 0.0
        self._mark(image, box)

    @property
    def pixels(self) -> float:
        lag = max(self._extent.upright - math.log(self._box.height), 0.0)
        return self._box.height * math.exp(lag + min(CAUTION * lag, MOST_CAUTION))

    def update(self, image: Image | None, box: Box) -> None:
        """With each frame in which the target is seen. Without the image, only the box counts."""
        last_box, last_height, growth = self._box, self._extent.height, None
        if self._key and image is not None:
            change = math.log(box.side / last_box.side)
            expected = change if abs(change) > LEAP else self._momentum
            growth = self._key.growth(image, np.subtract(box.centre, last_box.centre), expected)
        if growth:
            self._extent = self._at_key.grown(growth)
        else:
            # Flow fails most in the last, fastest frames of an approach, which is then taken to go on.
            across, down = np.log(np.divide(box[2:], last_box[2:])) + max(self._momentum, 0.0)
            self._extent = self._extent.grown(Growth(across, down, 0.0))
        self._box, self._momentum = box, MOMENTUM * (self._extent.height - last_height) if growth else 0.0
        if not (growth and self._key) or self._key.is_spent:
            self._yield_to(box, growth.error if growth else 0.0)
            self._mark(image, box)

    def _yield_to(self, box: Box, error: float) -> None:
        height, squash = self._extent
        gap = math.log(box.height) - self._extent.upright
        change = min(max(gap, -YIELD_TO_SMALLER * error**2), YIELD_TO_LARGER * error)
        self._extent = _Extent(height + change, squash)

    def _mark(self, image: Image | None, box: Box) -> None:
        self._at_key = self._extent
        whole = box.grown(max(math.exp(self._extent.upright) / box.height, 1.0))
        self._key = None if image is None else KeyFrame(image, whole)
