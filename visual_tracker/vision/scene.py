"""What happens to the whole picture, read from a thumbnail: steps in the light, and the camera's own motion."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.correlation.responses import flat_taper
from visual_tracker.vision.features.maps import cut_cells, halved
from visual_tracker.vision.patches import grey
from visual_tracker.vision.poses import Pose

THUMBNAIL = (64, 48)
TAPER_PIXELS = 6
LIGHT_STEP = math.log(1.2)
DISSENT, LEAST_SHARE = 0.2, 0.3
"""In a step, all but this part of the pixels change by at least that share of the median change."""
UNCLIPPED = (4, 245)
"""Grey levels between which a pixel still says how bright it is."""
ADAPTATION = 1.0
"""Seconds over which the correction for a step fades, which lets models learn the new light gradually."""
LEAST_AGREEMENT = 0.12
"""Of phase correlation's peak; unrelated pictures reach about this."""


class Scene:
    def __init__(self, image: Image) -> None:
        self.height, self.width = image.shape[:2]
        self.since_light_step = math.inf
        """Seconds."""
        self.time = 0.0
        """Seconds since the first frame."""
        self._exposure = 0.0
        self.image = image
        self._correlation: tuple[Sequence[float], float] | None = None
        self._thumbnail = self._previous = _thumbnail(image)

    def advance(self, image: Image, elapsed: float) -> None:
        self.image, self._previous, self._thumbnail = image, self._thumbnail, _thumbnail(image)
        self._correlation = None
        self.time += elapsed
        step = _light_step(self._previous, self._thumbnail)
        if step and self.camera_shift() is None:  # Another picture, and not this one in another light.
            step = self._exposure = 0.0
        self.since_light_step = 0.0 if step else self.since_light_step + elapsed
        self._exposure = min(max(self._exposure * math.exp(-elapsed / ADAPTATION) + step, -2.0), 2.0)

    @property
    def is_blind(self) -> bool:
        """Whether the picture is all but black or white."""
        return not UNCLIPPED[0] < cv2.mean(self._thumbnail)[0] < UNCLIPPED[1]

    def cut(self, window: Pose, grid: tuple[int, int]) -> Image:
        """The window as a BGR patch of `grid` cells, with recent steps in the light undone."""
        patch = cut_cells(self.image, window, grid)
        return cv2.convertScaleAbs(patch, alpha=math.exp(-self._exposure)) if abs(self._exposure) > 0.01 else patch

    def discount_camera_shift(self) -> None:
        """The caller knows how the camera moved into this frame and has allowed for it, so no shift is left."""
        self._correlation = (0.0, 0.0), 1.0

    def camera_shift(self) -> tuple[float, float] | None:
        """Pixels by which the picture moved right and down since the last frame; None if they are unrelated."""
        if self._correlation is None:
            window = flat_taper(self._thumbnail.shape, TAPER_PIXELS)
            pair = ((window * (each - each.mean())).astype(np.float32) for each in (self._previous, self._thumbnail))
            self._correlation = cv2.phaseCorrelate(*pair)
        (right, down), agreement = self._correlation
        if not agreement > LEAST_AGREEMENT:
            return None
        return right * self.width / THUMBNAIL[0], down * self.height / THUMBNAIL[1]


def _thumbnail(image: Image) -> Image:
    return halved(grey(cv2.resize(image, (2 * THUMBNAIL[0], 2 * THUMBNAIL[1]), interpolation=cv2.INTER_NEAREST)))


def _light_step(before: Image, after: Image) -> float:
    """The logarithm of the gain between two thumbnails if most pixels agree on a large one, else 0."""
    if abs(math.log((cv2.mean(after)[0] + 1) / (cv2.mean(before)[0] + 1))) < LIGHT_STEP / 3:
        return 0.0
    usable: Array = (np.minimum(before, after) > UNCLIPPED[0]) & (np.maximum(before, after) < UNCLIPPED[1])
    if usable.mean() < 0.02:
        usable = np.ones_like(usable)
    low, middle, high = np.quantile(np.log((after[usable] + 1.0) / (before[usable] + 1.0)), (DISSENT, 0.5, 1 - DISSENT))
    agreed = min(low / middle, high / middle) > LEAST_SHARE if abs(middle) > LIGHT_STEP else False
    return float(middle) if agreed else 0.0
