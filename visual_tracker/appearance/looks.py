"""A target's looks: HOG and tones of its box, compared by cosine with those remembered of it and of impostors.

Judging a look against both is PMLT's idea, and keeping the first frame's for good is SCM's.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.features.hog import hog
from visual_tracker.vision.features.maps import tones
from visual_tracker.vision.patches import grey
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

CONTEXT = 1.6
"""A portrait's extent, in target sizes."""
PORTRAIT_CELLS = 10
STRETCH_POWER, MAX_STRETCH = 0.4, 2.5
"""The grid follows the box's proportions only partly, which leaves a thin target some cells across."""
RIM = 0.15
"""Cells outside the box that a look keeps, for the target's outline."""
PORTRAIT_TONES = 0.15
RECENT_RATE = 0.2
KEPT_LOOKS, KEPT_IMPOSTORS = 32, 48
NEW_LOOK_BELOW, NEW_IMPOSTOR_BELOW = 0.85, 0.75
CLUTTER = 0.2
"""The cosine that some part of any picture reaches."""
PROBATION = 3


class Portraits:
    """Describes boxes of one target's proportions, with some of their surroundings."""

    def __init__(self, box: Box) -> None:
        stretch = min(max((box.width / box.height) ** STRETCH_POWER, 1 / MAX_STRETCH), MAX_STRETCH)
        self.grid = round(PORTRAIT_CELLS / stretch), round(PORTRAIT_CELLS * stretch)
        rows, columns = (round(length * (1 - 1 / CONTEXT) / 2 - RIM) for length in self.grid)
        self._inside = np.s_[:, :, rows : self.grid[0] - rows, columns : self.grid[1] - columns]

    def take(self, scene: Scene, poses: Sequence[Pose]) -> Array:
        """(poses, channels, rows, columns)."""
        patches = np.array([scene.cut(pose.grown(CONTEXT), self.grid) for pose in poses])
        cells = hog(grey(patches.reshape(-1, *patches.shape[2:])).reshape(patches.shape[:3]))
        return np.concatenate([cells, PORTRAIT_TONES * tones(patches)], 1)

    def looks(self, portraits: Array) -> Array:
        """The target's own part of each portrait, as unit vectors of the same form."""
        return unit(centred(portraits[self._inside]))


def centred(maps: Array) -> Array:
    return maps - maps.mean((2, 3), keepdims=True)


def unit(maps: Array) -> Array:
    return maps / (np.sqrt(np.einsum("ncyx,ncyx->n", maps, maps)) + 1e-6)[:, None, None, None]


class Resemblance(NamedTuple):
    first: float
    """The cosine with the first frame's look: about 0 for unrelated ones."""
    lead: float
    """The best cosine with the target's looks, less the best with an impostor's."""


class LookMemory:
    def __init__(self, look: Array) -> None:
        self._recent = look.flatten()
        self._looks = np.tile(look.ravel(), (KEPT_LOOKS, 1))
        self._impostors = np.zeros((KEPT_IMPOSTORS, look.size), np.float32)
        self._on_probation: list[Array] = []
        self._looks_added = self._impostors_added = 0

    def best_match(self, look: Array) -> float:
        return float((self._looks @ look.ravel()).max())

    def compare(self, look: Array) -> Resemblance:
        impostor = max(float((self._impostors @ look.ravel()).max()), CLUTTER)
        return Resemblance(float(self._looks[0] @ look.ravel()), self.best_match(look) - impostor)

    def learn(self, look: Array, weight: float) -> None:
        self._recent += weight * RECENT_RATE * (look.ravel() - self._recent)

    def remember(self) -> None:
        """Put the recent look on probation, so that a slip cannot vouch for itself, and keep one that has served it."""
        self._on_probation.append(self._recent / (np.linalg.norm(self._recent) + 1e-6))
        if len(self._on_probation) > min(PROBATION, self._looks_added):
            look = self._on_probation.pop(0)
            if self._looks_added < PROBATION or self.best_match(look) < NEW_LOOK_BELOW:
                self._keep(look)

    def settle(self) -> None:
        """The target is lost. Its last looks are the best guide to it, but the very last may be of what hid it."""
        for look in self._on_probation[:-1]:
            self._keep(look)
        self._on_probation = []

    def add_impostor(self, look: Array) -> None:
        known = self._impostors @ look.ravel()
        if known.max() > NEW_IMPOSTOR_BELOW:
            self._impostors[known.argmax()] = look.ravel()
        else:
            self._impostors[self._impostors_added % KEPT_IMPOSTORS] = look.ravel()
            self._impostors_added += 1

    def _keep(self, look: Array) -> None:
        self._looks[1 + self._looks_added % (KEPT_LOOKS - 1)] = look  # the oldest goes, but never the first
        self._looks_added += 1
