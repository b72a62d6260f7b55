"""Remembered descriptors of a target and of its distractors, and the kernel ridge regression that tells them apart.

The regression weighs most what the two do not share. Judging against both is PMLT's idea, and keeping the first
frame's descriptors for good is SCM's.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from visual_tracker.vision.arrays import Array

SHARPNESS, RIDGE = 3.0, 0.08
KEPT_TARGETS, KEPT_DISTRACTORS = 32, 64


class Match(NamedTuple):
    score: float
    """About 1 for the target, and 0 for a distractor or for what has never been seen."""
    first: float
    """The best cosine with the first descriptors."""
    target: float
    """The best with any of the target's."""
    distractor: float
    """The best with a distractor's."""


class Gallery:
    """Descriptors are unit rows."""

    def __init__(self, first: Array, distractors: Array) -> None:
        size, self._anchors = KEPT_TARGETS + KEPT_DISTRACTORS, len(first)
        self._rows = np.zeros((size, first.shape[1]), np.float32)
        self._cosines = np.zeros((size, size), np.float32)
        self._is_target, self._used = np.arange(size) < KEPT_TARGETS, np.zeros(size, bool)
        self._weights = np.zeros(size, np.float32)
        self.learn(list(first), list(distractors))

    def compare(self, descriptors: Array) -> list[Match]:
        cosines = descriptors @ self._rows.T
        scores = (_kernel(cosines) @ self._weights).tolist()
        nearest = np.maximum.reduceat(cosines, [0, self._anchors, KEPT_TARGETS], 1).tolist()
        return [
            Match(score, first, max(first, later), distractor)
            for score, (first, later, distractor) in zip(scores, nearest, strict=True)
        ]

    def learn(self, targets: Sequence[Array], distractors: Sequence[Array]) -> None:
        """Each takes the place of the one of its kind that the regression needs least."""
        if not (targets or distractors):
            return
        need = np.where(self._is_target, self._weights, -self._weights)
        need[: self._anchors] = np.inf
        need[~self._used] = -np.inf
        free_targets = need[:KEPT_TARGETS].argsort(kind="stable")[: len(targets)]
        free_distractors = KEPT_TARGETS + need[KEPT_TARGETS:].argsort(kind="stable")[: len(distractors)]
        places = np.concatenate([free_targets, free_distractors])
        self._rows[places], self._used[places] = [*targets, *distractors], True
        cosines = self._rows[places] @ self._rows.T
        self._cosines[places], self._cosines[:, places] = cosines, cosines.T
        used = np.flatnonzero(self._used)
        kernel = _kernel(self._cosines.take(used, 0).take(used, 1)) + RIDGE * np.eye(len(used), dtype=np.float32)
        self._weights[used] = np.linalg.solve(kernel, self._is_target[used].astype(np.float32))


def _kernel(cosines: Array) -> Array:
    return np.exp(SHARPNESS * (cosines - 1))
