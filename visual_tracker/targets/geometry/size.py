"""The pixels that a target would span if it stood upright and uncut: the larger of what its box and its flow say.

The box lags an approach and shrinks with a crouch. The flow is quick and follows the rigid part of the target, but
drifts. So the flow leads. It gives way to the box only by as much as it may have erred, and its drift is undone when
the target is seen again as it was in an early key frame.
"""

from __future__ import annotations

import collections
import math
from typing import NamedTuple

import numpy as np

from visual_tracker.targets.geometry.looming import Growth, KeyFrame
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box

YIELD_TO_LARGER = 4.0
"""Standard errors of the flow, for each key frame, by which it gives way to a larger box, and so to a shorter range."""

YIELD_TO_SMALLER = 30.0
"""Likewise, in squared errors: a flow that is good to half a percent hardly gives way, and a poor one soon does."""

CAUTION, MOST_CAUTION = 0.3, 0.08
"""Where the box lags, the flow alone holds the size, so a margin is added: this share of the lag, up to this much."""

SQUASH_CAUTION = 0.2
"""Likewise of a squash, because flow falls short on a target that changes its shape."""

MOMENTUM = 0.7
"""The share of one frame's growth that is expected in the next."""

LEAP = 0.2
"""A box that grows or shrinks by more at once has followed a zoom, or found its target again."""

SQUASH_PER_SINK, BOBBING = 4.0, 0.005
"""One who turns also changes shape, but stays level. So a squash counts only as far as the target sinks or rises."""

RETREAT_SINK = 0.5
"""How far a target that shrinks may sink by going away, under a camera that looks up."""

BOX_DOUBT = 0.2
"""The most of a box's shrinking that is doubted when the flow cannot confirm it, as after a loss."""

LEVEL_RECOVERY = 0.3
"""The share of a narrowing that undoes a squash even so, lest errors pile up."""

LANDMARKS, LANDMARK_GAIN = 8, 0.7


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
        if flattening > 0:
            change = min(flattening, SQUASH_PER_SINK * max(growth.sink - BOBBING, 0.0))
        else:
            change = max(flattening, SQUASH_PER_SINK * min(growth.sink, 0.0) + LEVEL_RECOVERY * flattening)
        if growth.down < 0:
            # A steep sink is no retreat, whatever the width does.
            change = max(change, min(-growth.down, SQUASH_PER_SINK * (growth.sink + RETREAT_SINK * growth.down)))
        return _Extent(self.height + growth.down, max(self.squash + change, 0.0))

    def nearer_to(self, box: Box, error: float) -> _Extent:
        change = min(max(math.log(box.height) - self.upright, -YIELD_TO_SMALLER * error**2), YIELD_TO_LARGER * error)
        squash = max(self.squash + min(change, 0.0), 0.0)
        return _Extent(self.upright + change - squash, squash)


class ApparentSize:
    def __init__(self, image: Image | None, box: Box) -> None:
        self._extent = _Extent(math.log(box.height))
        self._box, self._momentum = box, 0.0
        self._landmarks: collections.deque[tuple[KeyFrame, _Extent]] = collections.deque()
        """Early key frames of different poses, each with its extent. The next to be tried is first."""
        self._misses = 0
        self._mark(image)

    @property
    def pixels(self) -> float:
        margin = min(CAUTION * self._lag, MOST_CAUTION) + SQUASH_CAUTION * min(self._extent.squash, self._lag)
        return self._box.height * math.exp(self._lag + margin)

    def update(self, image: Image | None, box: Box) -> None:
        """With each frame in which the target is seen. Without the image, only the box counts."""
        last_box, last_height, growth = self._box, self._extent.height, None
        across, down = np.log(np.divide(box[2:], last_box[2:])).tolist()
        if self._key and image is not None:
            expected = down if min(abs(across), abs(down)) > LEAP else self._momentum
            growth = self._key.growth(image, np.subtract(box.centre, last_box.centre), expected)
        if growth:
            self._extent = self._at_key.grown(growth)
        else:
            # Flow fails most in the last, fastest frames of an approach, which is then taken to go on.
            more = max(self._momentum, 0.0)
            self._extent = self._extent.grown(Growth(across + more, down + more, across - down, 0.0))
            if image is not None:
                self._extent = self._extent._replace(squash=max(self._extent.squash, min(-down, BOX_DOUBT)))
        step = self._extent.height - last_height
        self._box, self._momentum = box, MOMENTUM * step if growth and abs(step) < 2 * LEAP else 0.0
        if not (growth and self._key) or self._key.is_spent:
            self._extent = self._extent.nearer_to(box, growth.error if growth else 0.0)
            if image is not None and self._landmarks:
                self._undo_drift(image)
            self._mark(image)

    @property
    def _lag(self) -> float:
        return max(self._extent.upright - math.log(self._box.height), 0.0)

    def _undo_drift(self, image: Image) -> None:
        landmark, then = self._landmarks[0]
        if growth := landmark.recognise(image, self._box.grown(math.exp(self._lag))):
            height, squash = self._extent
            height += LANDMARK_GAIN * (then.height + growth.down - height)
            squash += LANDMARK_GAIN * (then.squash - squash)
            self._extent, self._misses = _Extent(height, squash), 0
        else:
            self._landmarks.rotate()
            self._misses += 1

    def _mark(self, image: Image | None) -> None:
        self._at_key = self._extent
        self._key = None if image is None else KeyFrame(image, self._box.grown(math.exp(self._lag)))
        if self._key and len(self._landmarks) <= min(self._misses, LANDMARKS - 1):
            self._landmarks.append((self._key, self._extent))
            self._misses = 0
