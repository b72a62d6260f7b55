"""Colour apart from brightness: as histogram bins, where intensity stands in for a missing hue, or as numbers."""

from __future__ import annotations

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array, Image

LEAST_CHROMA = 12
"""Grey levels between a pixel's largest and smallest channel, below which its hue is noise."""
VIVID_CHROMA = 15
"""Levels of Cr or Cb from grey, beyond which more saturation says little."""


def tints(chroma: Array) -> Array:
    """uint8 Cr or Cb values as float32 from -1 to 1, where grey is 0."""
    return np.tanh((chroma.astype(np.float32) - 128) / VIVID_CHROMA)


def intensity_bins(grey: Image, bins: int) -> Array:
    return cv2.LUT(grey, (np.arange(256) * bins // 256).astype(np.uint8))


def hue_bins(image: Image, hues: int, greys: int) -> Array:
    """uint8 bins: below `hues` for coloured pixels, and then `greys` levels of intensity for the rest."""
    if image.ndim == 2:
        return intensity_bins(image, greys) + np.uint8(hues)
    hue, saturation, value = cv2.split(cv2.cvtColor(image, cv2.COLOR_BGR2HSV_FULL))
    coloured = cv2.multiply(saturation, value, scale=1 / 255) >= LEAST_CHROMA
    return np.where(coloured, intensity_bins(hue, hues), intensity_bins(value, greys) + np.uint8(hues))
