"""The pieces that the demo scene and the disturbances are made from."""

from __future__ import annotations

import math

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.patches import grey, in_colour


def as_bgr(image: Image) -> Image:
    """A new three-channel image, safe to draw on."""
    return in_colour(image).copy()


def paste(image: Image, patch: Image, box: Box, opacity: Array | None = None) -> None:
    """Stretch `patch` over `box` in `image`, in place and to a fraction of a pixel. What falls outside is left out.

    `opacity` is float32 from 0 to 1, with the patch's height and width.
    """
    inside = box.clipped(image.shape[1], image.shape[0])
    if not inside.area:
        return
    left, top = math.floor(inside.x), math.floor(inside.y)
    region = image[top : math.ceil(inside.y + inside.height), left : math.ceil(inside.x + inside.width)]
    patch = in_colour(patch) if image.ndim == 3 else grey(patch)
    if opacity is None:
        opacity = np.ones(patch.shape[:2], np.float32)
    across, down = box.width / patch.shape[1], box.height / patch.shape[0]
    # Boxes start at a pixel's corner and warpAffine counts from its centre.
    placement = np.array([[across, 0, box.x - left + (across - 1) / 2], [0, down, box.y - top + (down - 1) / 2]])
    size = region.shape[1::-1]
    placed = cv2.warpAffine(patch, placement, size, borderMode=cv2.BORDER_REPLICATE)
    weight = cv2.warpAffine(opacity, placement, size, borderMode=cv2.BORDER_REPLICATE)
    weight *= np.outer(_coverage(box.y - top, box.height, size[1]), _coverage(box.x - left, box.width, size[0]))
    region[:] = cv2.blendLinear(placed, region, weight, 1 - weight)


def shift(image: Image, right: float, down: float = 0.0) -> Image:
    """The picture moved by this many pixels. Its edge fills the gap, as a mirror image could show the target twice."""
    motion = np.array([[1.0, 0.0, right], [0.0, 1.0, down]])
    return cv2.warpAffine(image, motion, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def relight(image: Image, gain: float) -> Image:
    """Every value times `gain`, clipped."""
    return cv2.convertScaleAbs(image, alpha=gain)


def _coverage(start: float, length: float, pixels: int) -> Array:
    """How much of each pixel in a row lies inside a stretch."""
    return np.diff(np.clip(np.arange(pixels + 1, dtype=np.float32), start, start + length))
