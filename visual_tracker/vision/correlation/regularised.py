"""A correlation filter that is confined to the target and changes little from frame to frame.

These are the spatial and temporal penalties of STRCF (Li et al., CVPR 2018). A new sample moves the filter by one
ADMM step from where it stands: the ridge solution for the sample's residual, cut down to the target's support.
Maps are (channels, rows, columns), with even sides.
"""

from __future__ import annotations

import math

import numpy as np
from scipy import fft

from visual_tracker.vision.arrays import Array
from visual_tracker.vision.correlation.responses import LABEL_SIGMA, bell

SUPPORT = 0.6
"""The filter's extent, in target sizes: a box's rim is often background, and would hold the filter there."""
FIRST_STEPS, FIRST_STEP, FIRST_STIFFNESS = 8, 2.5, 0.3
STIFFNESS = 1.0
"""The penalty on change, in units of a sample's mean spectral energy."""


class RegularisedFilter:
    def __init__(self, spectrum: Array, target: tuple[float, float], support: float = SUPPORT) -> None:
        """Learn the target in the middle of a map, from the map's rfft2. `target` is its (rows, columns)."""
        self._shape = (spectrum.shape[1], 2 * spectrum.shape[2] - 2)
        self._sigma = LABEL_SIGMA * math.sqrt(math.prod(target))
        edges, self._offsets = [], []
        for length, extent in zip(self._shape, target, strict=True):
            offsets = np.arange(1 - length // 2, length // 2)
            edge = np.clip((support * extent / 2 - abs(offsets)) / (1 + extent / 4) + 0.5, 0, 1)
            edges.append(edge[edge > 0])
            self._offsets.append(offsets[edge > 0])
        self._support = np.outer(*edges).astype(np.float32)
        self._weights = np.zeros((len(spectrum), *self._support.shape), np.float32)
        self._spectrum = np.zeros_like(spectrum)
        for _ in range(FIRST_STEPS):
            self.learn(spectrum, 0.0, 0.0, FIRST_STEP, FIRST_STIFFNESS)

    def respond(self, spectrum: Array) -> Array:
        """The response at two samples a cell, which makes its peak smooth enough for a parabola."""
        if spectrum.shape == self._spectrum.shape:
            product = (spectrum * self._spectrum).sum(0)
        else:
            product = (spectrum * self._transformed((spectrum.shape[1], 2 * spectrum.shape[2] - 2))).sum(0)
        rows, columns = product.shape
        padded = np.zeros((2 * rows, 2 * columns - 1), np.complex64)
        padded[: rows // 2, :columns], padded[-rows // 2 :, :columns] = product[: rows // 2], product[rows // 2 :]
        return 4 * fft.irfft2(padded)

    def learn(self, spectrum: Array, right: float, down: float, step: float, stiffness: float = STIFFNESS) -> None:
        """Move toward answering this map with a peak that many cells from its middle."""
        conjugate = spectrum.conj()
        energy = (spectrum * conjugate).real.sum(0)
        residual = fft.rfft2(bell(self._shape, self._sigma, (down, right))) - (spectrum * self._spectrum).sum(0)
        conjugate *= residual / (energy + np.float32(stiffness * energy.mean() + 1e-6))
        rows, columns = self._offsets
        change = fft.irfft(fft.ifft(conjugate, axis=1, overwrite_x=True)[:, rows])[:, :, columns]
        self._become(self._weights + change * (step * self._support))

    def approach(self, other: RegularisedFilter, rate: float) -> None:
        self._become(self._weights + rate * (other._weights - self._weights))

    def _become(self, weights: Array) -> None:
        self._weights = weights
        self._spectrum = self._transformed(self._shape)

    def _transformed(self, shape: tuple[int, int]) -> Array:
        rows, columns = self._offsets
        strip = np.zeros((*self._weights.shape[:2], shape[1]), np.float32)
        strip[:, :, columns] = self._weights
        spectrum = np.zeros((len(strip), shape[0], shape[1] // 2 + 1), np.complex64)
        spectrum[:, rows] = fft.rfft(strip)
        return fft.fft(spectrum, axis=1, overwrite_x=True)
