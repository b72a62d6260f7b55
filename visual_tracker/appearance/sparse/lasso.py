"""Many lassos on one dictionary: minimise ½|signal − code·atoms|² + penalty·|code|₁.

Over-relaxed ADMM in its Douglas-Rachford form. The linear system is the same for every signal and step, so it is
inverted once, and a step for the whole batch is one matrix product and four passes over the codes.
"""

from __future__ import annotations

import cv2
import numpy as np
from scipy import linalg

from visual_tracker.vision.arrays import Array

RELAXATION = 1.8
"""From 1 to 2. Higher converges faster, but 2 need not converge."""


class Lasso:
    def __init__(self, atoms: Array, penalty: float, stiffness: float) -> None:
        """`atoms` is (count, length). `stiffness`, ADMM's rho, changes the rate of convergence but not its goal."""
        self.atoms = np.ascontiguousarray(atoms, np.float32)
        self._threshold = penalty / stiffness
        count, length = atoms.shape
        if count > length:
            self._ridge = _regularised_inverse(self.atoms.T @ self.atoms, stiffness) @ self.atoms.T
        else:
            self._ridge = self.atoms.T @ _regularised_inverse(self.atoms @ self.atoms.T, stiffness)
        # With far more atoms than dimensions, two thin products cost less than one square one.
        self._step = (
            None
            if count > 2 * length
            else RELAXATION * (np.eye(count, dtype=np.float32) / 2 - self.atoms @ self._ridge)
        )

    def codes(self, signals: Array, steps: int) -> Array:
        """Codes (n, count) of float32 signals (n, length)."""
        state = signals @ self._ridge
        drive = RELAXATION * state
        dual, mirrored = np.empty_like(state), np.empty_like(state)
        for _ in range(steps):
            state.clip(-self._threshold, self._threshold, out=dual)
            cv2.scaleAdd(dual, -2, state, mirrored)
            moved = self._reflected(mirrored) if self._step is None else mirrored @ self._step
            moved += drive
            cv2.scaleAdd(state, 1 - RELAXATION / 2, moved, state)
        return state - state.clip(-self._threshold, self._threshold)

    def _reflected(self, codes: Array) -> Array:
        return RELAXATION * (codes / 2 - codes @ self.atoms @ self._ridge)


def _regularised_inverse(gram: Array, stiffness: float) -> Array:
    gram.flat[:: len(gram) + 1] += stiffness
    return linalg.inv(gram, overwrite_a=True, check_finite=False)
