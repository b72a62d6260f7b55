"""Cutting windows out of a frame, at a cost set by the patch's size and not by the frame's.

A window may reach past the image, whose edge pixels then repeat. Sizes are (width, height).
"""

from __future__ import annotations

import math

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box

ALIASING_STEP = 1.8
"""Image pixels per patch pixel above which bilinear samples skip detail, so four are averaged."""


def grey(image: Image) -> Image:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def is_grey(image: Image, spread: float) -> bool:
    """Also with three channels, if they are within `spread` levels on average, as a codec leaves grey."""
    return image.ndim == 2 or np.ptp(image, axis=2).mean() <= spread


def in_colour(image: Image) -> Image:
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image


def cut(image: Image, window: Box, size: tuple[int, int], angle: float = 0.0) -> Image:
    """The window, turned clockwise about its centre by `angle` radians, resampled to `size`."""
    samples = 2 if window.area > ALIASING_STEP**2 * size[0] * size[1] else 1
    width, height = size[0] * samples, size[1] * samples
    across, down = window.width / width, window.height / height
    cosine, sine = math.cos(angle), math.sin(angle)
    rows = []
    for centre, (a, b) in zip(
        window.centre, ((cosine * across, -sine * down), (sine * across, cosine * down)), strict=True
    ):
        rows.append((a, b, centre - 0.5 - a * (width - 1) / 2 - b * (height - 1) / 2))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(image, np.array(rows), (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return patch if samples == 1 else cv2.resize(patch, size, interpolation=cv2.INTER_AREA)


def cut_many(image: Image, boxes: Array, size: tuple[int, int]) -> Array:
    """Boxes shaped (count, 4) as patches shaped (count, height, width[, 3]), in one remap with no smoothing.

    Where boxes are much larger than `size`, `cut` their surroundings down first.
    """
    boxes = np.asarray(boxes, np.float32)
    width, height = size
    columns = boxes[:, :1] - 0.5 + boxes[:, 2:3] * ((np.arange(width, dtype=np.float32) + 0.5) / width)
    rows = boxes[:, 1:2] - 0.5 + boxes[:, 3:4] * ((np.arange(height, dtype=np.float32) + 0.5) / height)
    # One patch to a row, because remap takes fewer than 32,767 rows.
    map_x, map_y = np.tile(columns, height), np.repeat(rows, width, axis=1)
    patches = cv2.remap(image, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return patches.reshape(len(boxes), height, width, *image.shape[2:])
