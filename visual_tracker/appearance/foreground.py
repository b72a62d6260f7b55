"""Which pixels around a box are the target: those that have its colours, move with it, and hold detail.

The window is twice the box, and is squeezed to a square, so the box's sides always lie at the same pixels. Colours are
learnt from the box and never from the mask, which would then vouch for whatever it had leaked onto.
"""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np
from scipy import special

from visual_tracker.appearance.colour import colour_bins, histogram
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.features.hog import CELL
from visual_tracker.vision.patches import grey
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

PIXELS, CONTEXT = 64, 2
OFFSETS = (((np.arange(PIXELS) + 0.5) / PIXELS * 2 - 1) * CONTEXT).astype(np.float32)
"""Of each row and column from the middle. The box's sides are at -1 and 1."""

COLOUR_SAY, MOTION_SAY, DETAIL_SAY, BIAS = 0.9, 1.8, 1.5, -2.1
"""In a pixel's log odds."""
FULL_DETAIL = 200
"""Sobel's answer to a strong edge."""
TARGET_RATE, AROUND_RATE, MOTION_RATE = 0.1, 0.4, 0.35
FLOW_NOISE = 0.3
"""Pixels."""

_CORE = np.clip(1.25 * (1 - OFFSETS**2 - OFFSETS[:, None] ** 2), 0, 1)
_RING = np.clip((np.maximum(abs(OFFSETS), abs(OFFSETS)[:, None]) - 1.05) / 0.4, 0, 1)
_PLACES = np.dstack(np.meshgrid(np.arange(PIXELS), np.arange(PIXELS))).astype(np.float32)
_AFFINE = np.stack(np.broadcast_arrays(1, OFFSETS, OFFSETS[:, None]), -1).astype(np.float32)
_SPARSE = np.s_[2::4, 2::4]
_SPARSE_AFFINE, _SPARSE_CORE = _AFFINE[_SPARSE].reshape(-1, 3), _CORE[_SPARSE].ravel() / _CORE[_SPARSE].sum()
_SPARSE_CONTRAST = _SPARSE_CORE - _RING[_SPARSE].ravel() / _RING[_SPARSE].sum()


class Mask(NamedTuple):
    odds: Array
    """Each pixel's log odds."""

    @property
    def contrast(self) -> float:
        """The share of the box's core that is foreground, less the share of its surroundings."""
        return float(special.expit(self.odds[_SPARSE]).ravel() @ _SPARSE_CONTRAST)


class Foreground:
    def __init__(self, scene: Scene, box: Box) -> None:
        self._scene = scene
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(1)
        patch, in_image = self._window(box)
        bins = colour_bins(patch)
        self._target, self._around = histogram(bins, _CORE), histogram(bins, _RING * in_image)
        self.forget_motion()
        self._last: Image | None = grey(patch)

    def forget_motion(self) -> None:
        """The next box does not follow on from the last one."""
        self._last = None
        self._moving: Array = np.zeros((PIXELS, PIXELS), np.float32)

    def follow(self, box: Box, weight: float) -> Mask:
        """The foreground around `box`, whose colours are then learnt with `weight`."""
        patch, in_image = self._window(box)
        bins, now, ring = colour_bins(patch), grey(patch), _RING * in_image
        self._around += AROUND_RATE * (histogram(bins, ring) - self._around)
        chance = (self._target + 1e-4) / (self._target + self._around + 2e-4)
        by_colour = np.log((chance + 0.05) / (1.05 - chance)).take(bins)
        if self._last is not None:
            flow = self._flow.calc(now, self._last, None)  # type: ignore[call-overload]
            carried: Array = cv2.remap(self._moving, _PLACES + flow, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
            self._moving = carried + MOTION_RATE * (_moving_along(flow, ring) - carried)
        self._last = now
        gradient = abs(cv2.Sobel(now, cv2.CV_32F, 1, 0)) + abs(cv2.Sobel(now, cv2.CV_32F, 0, 1))
        detail = np.minimum(gradient / FULL_DETAIL, 1)
        self._target += weight * TARGET_RATE * (histogram(bins, _CORE * in_image) - self._target)
        odds = COLOUR_SAY * by_colour + MOTION_SAY * self._moving + DETAIL_SAY * detail
        return Mask(cv2.blur(odds * in_image, (3, 3)) + BIAS)

    def _window(self, box: Box) -> tuple[Image, Array]:
        scene, (x, y) = self._scene, box.centre
        xs, ys = x + OFFSETS * box.width / 2, y + OFFSETS * box.height / 2
        in_image = np.outer((ys > 0) & (ys < scene.height), (xs > 0) & (xs < scene.width))
        return scene.cut(Pose(box.grown(CONTEXT)), (PIXELS // CELL, PIXELS // CELL)), in_image


def _moving_along(flow: Array, ring: Array) -> Array:
    """From 0 to 1, how much of the core's motion against the background each pixel shares."""
    samples, weights = flow[_SPARSE].reshape(-1, 2), ring[_SPARSE].ravel()
    # The background's motion is an affine fit to the ring, refitted with less say for what disagrees.
    trust = weights
    for _ in range(3):
        weighted = _SPARSE_AFFINE.T * trust
        fit = cv2.solve(weighted @ _SPARSE_AFFINE, weighted @ samples, flags=cv2.DECOMP_SVD)[1]
        errors = samples - _SPARSE_AFFINE @ fit
        trust = weights / (FLOW_NOISE**2 / 2 + np.square(errors).sum(1))
    own = _SPARSE_CORE @ errors
    direction = own / (own @ own + FLOW_NOISE**2)
    return np.clip(flow @ direction - _AFFINE @ (fit @ direction), 0, 1)
