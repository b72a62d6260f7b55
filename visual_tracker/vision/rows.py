"""Feature vectors, one to a row."""

from __future__ import annotations

import numpy as np

from visual_tracker.vision.arrays import Array


def energies(rows: Array) -> Array:
    return np.einsum("ij,ij->i", rows, rows)


def unit_rows(rows: Array, noise_energy: float) -> Array:
    """Float rows scaled in place to unit norm, or shorter where their energy is near `noise_energy`."""
    rows /= np.sqrt(energies(rows) + noise_energy)[:, None]
    return rows


def standardised(rows: Array, noise: float) -> Array:
    """Rows of grey levels as float32 with no mean and unit norm; shorter where their contrast is near `noise`."""
    rows = rows.astype(np.float32)
    length = rows.shape[1]
    rows -= (rows @ np.full(length, 1 / length, np.float32))[:, None]
    return unit_rows(rows, length * noise**2)
