"""Descriptors of boxes: HOG and tones on a grid, compared by cosine."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from visual_tracker.appearance.layouts import colour_layouts
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.features.hog import hog
from visual_tracker.vision.features.maps import tones
from visual_tracker.vision.patches import grey
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.rows import energies
from visual_tracker.vision.scene import Scene

CONTEXT = 1.6
"""A map's extent, in target sizes."""
CELLS = 10
STRETCH_POWER, MAX_STRETCH = 0.4, 2.5
"""The grid follows the box's proportions only partly, which leaves a thin target some cells across."""
RIM = 0.15
"""Cells outside the box that a descriptor keeps, for the target's outline."""
TONE_WEIGHT = 0.15


class Describer:
    """Describes boxes of one target's proportions."""

    def __init__(self, box: Box) -> None:
        stretch = min(max((box.width / box.height) ** STRETCH_POWER, 1 / MAX_STRETCH), MAX_STRETCH)
        self.grid = round(CELLS / stretch), round(CELLS * stretch)
        rows, columns = (round(length * (1 - 1 / CONTEXT) / 2 - RIM) for length in self.grid)
        self._inside = np.s_[:, :, rows : self.grid[0] - rows, columns : self.grid[1] - columns]

    def maps(self, scene: Scene, poses: Sequence[Pose]) -> Array:
        """(poses, channels, rows, columns), with some of each pose's surroundings."""
        patches = np.array([scene.cut(pose.grown(CONTEXT), self.grid) for pose in poses])
        cells = hog(grey(patches.reshape(-1, *patches.shape[2:])).reshape(patches.shape[:3]))
        return np.concatenate([cells, TONE_WEIGHT * tones(patches)], 1)

    def descriptors(self, scene: Scene, poses: Sequence[Pose]) -> Array:
        """The target's own part of each map, normalised."""
        return normalised(self.maps(scene, poses)[self._inside])

    def layouts_and_textures(self, scene: Scene, poses: Sequence[Pose]) -> tuple[Array, Array]:
        """A unit row of each kind for each pose: its colour layout, and its descriptor."""
        return colour_layouts(scene, poses), self.descriptors(scene, poses).reshape(len(poses), -1)


def normalised(maps: Array, weights: Array | float = 1.0) -> Array:
    """Each map with its channels' means taken out, weighted, and scaled to unit norm."""
    centred = (maps - maps.mean((2, 3), keepdims=True)) * weights
    return centred / (np.sqrt(energies(centred.reshape(len(maps), -1))) + 1e-6)[:, None, None, None]
