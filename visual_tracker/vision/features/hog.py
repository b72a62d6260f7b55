"""Histograms of oriented gradients, in the 31-channel form of Felzenszwalb et al. (TPAMI 2010).

Each pixel votes for its nearest orientation in the four nearest cells. A cell is then normalised by each of the four
2×2 blocks that hold it, and clipped, which makes it all but blind to contrast.
"""

from __future__ import annotations

import functools

import cv2
import numpy as np
from scipy import sparse

from visual_tracker.vision.arrays import Array

CELL = 4
CHANNELS = 31
ORIENTATIONS = 18
CLIP = 0.2
NOISE_ENERGY = 100.0
"""Added to a block's energy, in squared grey levels, so that sensor noise on a flat area is not blown up."""


def hog(patches: Array, cell: int = CELL) -> Array:
    """Grey patches (..., height, width), valued 0 to 255, as float32 (..., 31, height / cell, width / cell).

    Sides must be multiples of `cell`. Channels: 18 signed orientations, 9 unsigned, 4 of gradient energy.
    """
    *batch, height, width = patches.shape
    signed = _histograms(patches.reshape(-1, height, width), cell)
    _, count, rows, columns = signed.shape
    half = ORIENTATIONS // 2
    cells = np.concatenate([signed, signed[:half] + signed[half:]])
    unsigned = cells[ORIENTATIONS:]

    energy = np.einsum("o...,o...->...", unsigned, unsigned)
    energy = energy.take(_edged(rows), axis=1).take(_edged(columns), axis=2)
    energy = energy[:, 1:] + energy[:, :-1]
    gains = 0.5 / np.sqrt(energy[:, :, 1:] + energy[:, :, :-1] + NOISE_ENERGY)

    features = np.zeros((CHANNELS, count, rows, columns), np.float32)
    oriented, normalised = features[: len(cells)], np.empty_like(cells)
    flat = normalised.reshape(len(cells), -1)
    for block, (down, right) in enumerate(((0, 0), (0, 1), (1, 0), (1, 1))):
        np.multiply(cells, gains[:, down : down + rows, right : right + columns].copy(), out=normalised)
        cv2.threshold(flat, CLIP / 2, 0, cv2.THRESH_TRUNC, dst=flat)
        oriented += normalised
        np.multiply(normalised[:ORIENTATIONS].sum(0), 2 / ORIENTATIONS**0.5, out=features[len(cells) + block])
    return features.swapaxes(0, 1).reshape(*batch, CHANNELS, rows, columns)


def _histograms(patches: Array, cell: int) -> Array:
    """Gradient magnitude by orientation and cell, shaped (18, count, rows, columns)."""
    count, height, width = patches.shape
    stacked = patches.reshape(-1, width)
    across = cv2.Sobel(stacked, cv2.CV_32F, 1, 0, ksize=1)
    down = cv2.Sobel(stacked, cv2.CV_32F, 0, 1, ksize=1)
    down.reshape(patches.shape)[:, :: height - 1] = 0  # or a patch would see its neighbour in the stack
    angle = cv2.phase(across, down)
    magnitude = np.sqrt(across * across + down * down)  # OpenCV 4.5's own depends on memory alignment
    orientation = cv2.convertScaleAbs(angle, alpha=ORIENTATIONS / (2 * np.pi))  # rounds, so 18 is 0 again

    corners, shares, starts = _layout(count, height, width, cell)
    shape = (ORIENTATIONS + 1, count, height // cell + 1, width // cell + 1)
    plane = count * shape[2] * shape[3]
    bins = orientation.ravel().astype(np.int32)
    bins *= plane
    bins += corners
    # One sparse product scatters all four votes of every pixel.
    votes = sparse.csc_matrix((magnitude.ravel(), bins, starts), (shape[0] * plane, bins.size)) @ shares
    next_row = shape[3]
    total = votes[:, 0].copy()
    for corner, offset in ((1, 1), (2, next_row), (3, next_row + 1)):
        total[:-offset] += votes[offset:, corner]
    total = total.reshape(shape)
    total[0] += total[ORIENTATIONS]
    return np.ascontiguousarray(total[:ORIENTATIONS, :, :-1, :-1])


@functools.lru_cache(maxsize=16)
def _layout(count: int, height: int, width: int, cell: int) -> tuple[Array, Array, Array]:
    """Per pixel: the nearest cell corner, the shares of the four cells around that corner, and a running index."""

    def along(length: int) -> tuple[Array, Array]:
        position = (np.arange(length) + 0.5) / cell + 0.5
        corner = position.astype(np.int32)
        return corner, np.stack([position - corner, 1 - (position - corner)], -1)

    (row, row_shares), (column, column_shares) = along(height), along(width)
    patch = np.arange(count, dtype=np.int32)[:, None, None]
    corners = (patch * (height // cell + 1) + row[:, None]) * (width // cell + 1) + column
    shares = np.einsum("ya,xb->yxab", row_shares, column_shares).reshape(-1, 4).astype(np.float32)
    return corners.ravel(), np.tile(shares, (count, 1)), np.arange(corners.size + 1, dtype=np.int32)


@functools.lru_cache(maxsize=64)
def _edged(length: int) -> Array:
    """Indices that repeat the first and the last of `length` items."""
    return np.arange(-1, length + 1).clip(0, length - 1)
