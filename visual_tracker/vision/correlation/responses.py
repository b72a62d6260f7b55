"""Correlation filters' common ground, and the kernelised filter of Henriques et al. (TPAMI 2015).

Maps are (channels, rows, columns). A response peaks at its middle, `shape // 2`, when the target has not moved.
"""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np
from scipy import fft

from visual_tracker.vision.arrays import Array

KERNEL_SIGMA = 0.25
RIDGE = 1e-4
LABEL_SIGMA = 0.08
"""Of the target's side."""


class Peak(NamedTuple):
    right: float
    """Cells from the response's middle."""
    down: float
    height: float


@functools.lru_cache(maxsize=32)
def taper(shape: tuple[int, ...]) -> Array:
    """A Hann window, which hides the seam where a map wraps around."""
    return functools.reduce(np.multiply.outer, [np.hanning(length + 2)[1:-1] for length in shape]).astype(np.float32)


@functools.lru_cache(maxsize=32)
def flat_taper(shape: tuple[int, ...], ramp: float) -> Array:
    """A window that falls to 0 over `ramp` cells at each edge, so that a peak's height does not depend on its place."""
    depths = [np.minimum(np.arange(length) + 1, length - np.arange(length)) for length in shape]
    axes = [np.sin(np.minimum(depth / ramp, 1) * np.pi / 2) ** 2 for depth in depths]
    return functools.reduce(np.multiply.outer, axes).astype(np.float32)


def bell(shape: tuple[int, ...], sigma: float, offset: tuple[float, float] = (0.0, 0.0)) -> Array:
    """A Gaussian of height 1, `offset` (down, right) from the middle: the response that a filter is trained to give."""
    rows, columns = (
        np.exp(-0.5 * ((np.arange(length) - length // 2 - shift) / sigma) ** 2)
        for length, shift in zip(shape, offset, strict=True)
    )
    return np.multiply.outer(rows, columns).astype(np.float32)


def vertex(before: float, at: float, after: float) -> float:
    """Where the parabola through three samples peaks, in samples from the middle one."""
    curvature = 2 * at - before - after
    return min(max(0.5 * (after - before) / curvature, -0.5), 0.5) if curvature > 1e-9 else 0.0


def find_peak(response: Array, prior: Array | None = None) -> Peak:
    """The response's highest point, between cells. A prior chooses among peaks without moving them."""
    rows, columns = response.shape
    row, column = divmod(int((response if prior is None else response * prior).argmax()), columns)
    at = response.item
    height = at(row, column)
    if height <= 1e-6 or height - response.min() < 1e-5:
        return Peak(0.0, 0.0, 0.0)
    right = vertex(at(row, column - 1), height, at(row, (column + 1) % columns))
    down = vertex(at(row - 1, column), height, at((row + 1) % rows, column))
    return Peak(column + right - columns // 2, row + down - rows // 2, height)


def sharpness(response: Array) -> float:
    """Peak × peak-to-sidelobe ratio, with the whole response standing for the sidelobe."""
    peak = float(response.max())
    return max(peak, 0.0) * (peak - float(response.mean())) / (float(response.std()) + 1e-6)


class KernelFilter:
    """Ridge regression with a Gaussian kernel over all cyclic shifts of a map."""

    def __init__(self, features: Array, target_side: float) -> None:
        """Learn the target in the middle of a map. Its side is in cells."""
        self._shape = features.shape[1:]
        self._label = fft.rfft2(bell(self._shape, LABEL_SIGMA * target_side))
        # Parseval: all columns of a half spectrum but the first and last stand for two.
        self._column_weights = np.full(self._label.shape[1], 2 / features[0].size, np.float32)
        self._column_weights[[0, -1]] /= 2
        self._template, self._dual = self._fit(features)

    def respond(self, features: Array) -> Array:
        return fft.irfft2(self._dual * self._kernel(self._spectrum(features), self._template), self._shape)

    def learn(self, features: Array, rate: float) -> None:
        template, dual = self._fit(features)
        self._template += rate * (template - self._template)
        self._dual += rate * (dual - self._dual)

    def _spectrum(self, features: Array) -> Array:
        return fft.rfft2(features * taper(self._shape))

    def _fit(self, features: Array) -> tuple[Array, Array]:
        spectrum = self._spectrum(features)
        return spectrum, self._label / (self._kernel(spectrum, spectrum) + RIDGE)

    def _kernel(self, first: Array, second: Array) -> Array:
        products = fft.irfft2((first * second.conj()).sum(0), self._shape)
        distances = np.maximum(self._energy(first) + self._energy(second) - 2 * products, 0)
        return fft.rfft2(np.exp(distances * (-1 / (KERNEL_SIGMA**2 * len(first) * products.size))))

    def _energy(self, spectrum: Array) -> float:
        return float(np.vdot(spectrum, spectrum * self._column_weights).real)
