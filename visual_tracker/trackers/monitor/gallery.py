"""Remembered descriptors of the target and of distractors.

Judging against both is PMLT's idea, and keeping the first frame's for good is SCM's.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from visual_tracker.vision.arrays import Array

RECENT_RATE = 0.2
KEPT_LOOKS, KEPT_IMPOSTORS = 32, 48
NEW_LOOK_BELOW, NEW_IMPOSTOR_BELOW = 0.85, 0.75
CLUTTER = 0.2
"""The cosine that some part of any picture reaches."""
PROBATION = 3


class Resemblance(NamedTuple):
    first: float
    """The cosine with the first frame's descriptor: about 0 for unrelated ones."""
    margin: float
    """The best cosine with the target's descriptors, less the best with an distractor's."""


class Gallery:
    def __init__(self, descriptor: Array) -> None:
        self._recent = descriptor.flatten()
        self._looks = np.tile(descriptor.ravel(), (KEPT_LOOKS, 1))
        self._distractors = np.zeros((KEPT_IMPOSTORS, descriptor.size), np.float32)
        self._on_probation: list[Array] = []
        self._looks_added = self._impostors_added = 0

    def best_match(self, descriptor: Array) -> float:
        return float((self._looks @ descriptor.ravel()).max())

    def compare(self, descriptor: Array) -> Resemblance:
        distractor = max(float((self._distractors @ descriptor.ravel()).max()), CLUTTER)
        return Resemblance(float(self._looks[0] @ descriptor.ravel()), self.best_match(descriptor) - distractor)

    def learn(self, descriptor: Array, weight: float) -> None:
        self._recent += weight * RECENT_RATE * (descriptor.ravel() - self._recent)

    def remember(self) -> None:
        """Put the recent descriptor on probation, so that a drift cannot vouch for itself, and keep one that served."""
        self._on_probation.append(self._recent / (np.linalg.norm(self._recent) + 1e-6))
        if len(self._on_probation) > min(PROBATION, self._looks_added):
            descriptor = self._on_probation.pop(0)
            if self._looks_added < PROBATION or self.best_match(descriptor) < NEW_LOOK_BELOW:
                self._keep(descriptor)

    def settle(self) -> None:
        """The target is lost. Its last descriptors are the best guide, but the very last may be of what hid it."""
        for descriptor in self._on_probation[:-1]:
            self._keep(descriptor)
        self._on_probation = []

    def add_distractor(self, descriptor: Array) -> None:
        known = self._distractors @ descriptor.ravel()
        if known.max() > NEW_IMPOSTOR_BELOW:
            self._distractors[known.argmax()] = descriptor.ravel()
        else:
            self._distractors[self._impostors_added % KEPT_IMPOSTORS] = descriptor.ravel()
            self._impostors_added += 1

    def _keep(self, descriptor: Array) -> None:
        self._looks[1 + self._looks_added % (KEPT_LOOKS - 1)] = descriptor  # the oldest goes, but never the first
        self._looks_added += 1
