"""Moves each side of the reported box to where the foreground ends, so that it fits a target that bends or turns.

The locator never sees the moved sides. Fed back, a mask that has leaked would grow the box, and leak further.
"""

from __future__ import annotations

import dataclasses

import numpy as np
from scipy import special

from visual_tracker.appearance.foreground import OFFSETS, PIXELS, Foreground, Mask
from visual_tracker.trackers.monitor.evidence import ramp
from visual_tracker.trackers.result import Result, State
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import EDGE_MARGIN, Box
from visual_tracker.vision.scene import Scene

FIT_EVERY, RIGID_REST, REST_ABOVE = 0.06, 0.1, 0.7
"""Seconds, how many more for a rigid target, and the rigidity over which it counts as one."""
RIGID_BETWEEN = (0.3, 0.6)
"""Rigidities over which the locator's box comes to be trusted."""
CLEAR_BETWEEN = (0.15, 0.45)
"""Contrasts over which a mask comes to be trusted."""
SHIFT_RATE, USUAL_RATE, USUAL_SAY = 0.7, 0.02, 0.6
DISTURBED_WEIGHT = 0.5
CORNER_FROM, CORNER_COST = 0.7, 1.2
"""Few targets reach into their corners, so from this far along a side a pixel's log odds fall at this rate."""
STEP_SAY, REACH_SAY = 5.0, 1.0
"""Of the foreground's fall across a side, and of how much foreground the side takes in."""
FAR = 5.0
"""In the prior on a shift: when the locator is wrong, it is often by far."""
RIGIDITY_SAY = 21.0
"""While the target still looks as it did at first, the locator's box is right, whatever the mask says."""
UPRIGHT_ABOVE = 1.7
"""Height over width. Such a box is never shortened: a person's legs are easily missed, and the range would be long."""

_CANDIDATES = np.arange(38, 60)
"""The pixel boundaries at which a side may lie."""
_SHIFTS = OFFSETS[_CANDIDATES] - (OFFSETS[1] - OFFSETS[0]) / 2 - 1
_ALONG = np.s_[12:52]
_CORNERS = CORNER_COST * np.maximum(abs(OFFSETS[_ALONG]) - CORNER_FROM, 0)


def _side_kernel() -> Array:
    """(pixels, candidates): turns a profile of the foreground, from the middle outward, into each candidate's merit."""
    pixels = np.arange(PIXELS)[:, None]

    def mean(start: Array | int, stop: Array | int) -> Array:
        inside = (pixels >= start) & (pixels < stop)
        return np.asarray(inside / inside.sum(0))

    inner, outer = mean(_CANDIDATES - 5, _CANDIDATES), mean(_CANDIDATES, _CANDIDATES + 5)
    step = 1.4 * inner - 0.4 * outer - 0.6 * mean(_CANDIDATES, _CANDIDATES + 2)
    halfway = (mean(32, 42) + mean(58, PIXELS)) / 2
    reach = (pixels < _CANDIDATES) - _CANDIDATES * halfway
    return np.asarray(STEP_SAY * step + REACH_SAY * reach, np.float32)


_KERNEL = _side_kernel()


class Outline:
    def __init__(self, scene: Scene, box: Box) -> None:
        self._scene, self._foreground = scene, Foreground(scene, box)
        self._shifts: Array = np.zeros(4)
        """Outward, in half boxes: left, right, top and bottom."""
        self._usual: Array = np.zeros(4)
        """The shifts while the target looked as it did at first: where the user's box and the mask just differ."""
        self._fit_at = self._rigid_fits = 0.0

    def fitted(self, result: Result, rigidity: float) -> Result:
        """`rigidity` is the cosine between the target's descriptor now and its first."""
        if not result.found:
            self._foreground.forget_motion()
            self._shifts = np.zeros(4)
            return result
        if self._scene.time >= self._fit_at:
            self._fit_at = self._scene.time + FIT_EVERY + RIGID_REST * (rigidity > REST_ABOVE)
            weight = 1.0 if result.state == State.TRACKING else DISTURBED_WEIGHT
            self._fit(self._foreground.follow(result.box, weight), rigidity)
        return dataclasses.replace(result, box=self._shifted(result.box))

    def _fit(self, mask: Mask, rigidity: float) -> None:
        shifts = ramp(mask.contrast, *CLEAR_BETWEEN) * side_shifts(mask.odds, rigidity)
        rigid = ramp(rigidity, *RIGID_BETWEEN)
        self._rigid_fits += rigid
        self._usual += rigid * max(USUAL_RATE, 1 / (self._rigid_fits + 1)) * (shifts - self._usual)
        shifts -= USUAL_SAY * ramp(rigidity, 0.0, RIGID_BETWEEN[0]) * self._usual
        self._shifts += SHIFT_RATE * (shifts - self._shifts)

    def _shifted(self, box: Box) -> Box:
        left, right, top, bottom = (self._shifts * np.repeat(box[2:], 2) / 2).tolist()
        if is_upright(box) and top + bottom < 0:
            top, bottom = (top - bottom) / 2, (bottom - top) / 2
        # A side that the image cuts stays, or the box would pass for the whole target.
        beyond_x, beyond_y = box.x + box.width, box.y + box.height
        return Box.between(
            box.x - left * (box.x >= EDGE_MARGIN),
            box.y - top * (box.y >= EDGE_MARGIN),
            beyond_x + right * (beyond_x <= self._scene.width - EDGE_MARGIN),
            beyond_y + bottom * (beyond_y <= self._scene.height - EDGE_MARGIN),
        )


def is_upright(box: Box) -> bool:
    return box.height > UPRIGHT_ABOVE * box.width


def side_shifts(odds: Array, rigidity: float) -> Array:
    """How far each side should move outward, in half boxes, given the foreground's log odds around the box."""
    across, down = (odds[_ALONG] - _CORNERS[:, None]).max(0), (odds[:, _ALONG] - _CORNERS).max(1)
    profiles = special.expit([across[::-1], across, down[::-1], down])
    merits = profiles @ _KERNEL + FAR * _SHIFTS**2 - RIGIDITY_SAY * rigidity * abs(_SHIFTS)
    chances = np.exp(merits - merits.max(1, keepdims=True))
    return np.asarray(chances @ _SHIFTS / chances.sum(1))
