"""Redraws a depth image as the colour camera would have seen it, coarsely, since a box needs only a few samples."""

from __future__ import annotations

import functools
import math

import numpy as np

from visual_tracker.targets.geometry.lens import Camera
from visual_tracker.vision.arrays import Array

MOST_SAMPLES = 30_000

CELL = 1.3
"""In spacings of the samples. Smaller cells would leave some empty."""

MOST_CELLS = 1000
"""Along a side, which bounds the memory for a lens that sees nearly sideways."""


def registered(metres: Array, source: Camera, pose: Array, camera: Camera, image_size: tuple[int, int]) -> Array:
    """`source` took the depth image, and `pose` takes its points to `camera`. What it could not see is NaN."""
    rows, columns = metres.shape
    step = math.ceil(math.sqrt(metres.size / MOST_SAMPLES))
    depths = metres[step // 2 :: step, step // 2 :: step].ravel()
    points = (_rays(source, columns, rows, step).reshape(-1, 3) * depths[:, None]) @ pose[:3, :3].T + pose[:3, 3]
    points = points[points[:, 2] > 0]
    points = points[np.argsort(-points[:, 2])]  # The nearest is written last.

    # Drawn with no lens, then read along each pixel's ray: that spares distorting every point of every frame.
    cell = CELL * step / source.focal_length(columns, rows)
    wanted = _rays(camera, *image_size, max(int(cell * camera.focal_length(*image_size) / 2), 1))
    reach = int(min(np.nanmax(np.abs(wanted[..., :2])) / cell + 2, MOST_CELLS / 2))
    plane = np.full((2 * reach + 1,) * 2, np.nan, np.float32)

    def cells(rays: Array) -> tuple[Array, Array]:
        indices = np.nan_to_num(rays[..., :2] / rays[..., 2:] / cell + reach + 0.5).clip(0, 2 * reach).astype(int)
        return indices[..., 1], indices[..., 0]

    plane[cells(points)] = points[:, 2]
    plane[[0, -1]] = plane[:, [0, -1]] = np.nan  # Whatever is out of reach has gathered there.
    return plane[cells(wanted)]


@functools.lru_cache(maxsize=4)
def _rays(camera: Camera, width: int, height: int, step: int) -> Array:
    """(rows, columns, 3), of unit depth, through the middle pixel of each square of `step` pixels."""
    pixels = np.dstack(np.meshgrid(np.arange(step // 2, width, step), np.arange(step // 2, height, step))) + 0.5
    rays = camera.rays(pixels.reshape(-1, 2), width, height).reshape(pixels.shape)
    return np.dstack([rays, np.ones(pixels.shape[:2])]).astype(np.float32)
