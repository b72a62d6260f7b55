"""The window that a correlation filter searches: a fixed grid of cells that grows and turns with the target."""

from __future__ import annotations

import math
from typing import NamedTuple

from scipy import fft

from visual_tracker.vision.boxes import Box
from visual_tracker.vision.poses import Pose

FEWEST_CELLS = 8


class Window(NamedTuple):
    grid: tuple[int, int]
    """Cells, (rows, columns)."""
    target: tuple[float, float]
    """The target's size in cells, (rows, columns)."""

    @classmethod
    def around(cls, box: Box, padding: float, cells: int) -> Window:
        """About `cells`² cells, over the box and `padding` of its sides more: thin targets move sideways too."""
        width, height = box.width + padding * box.side, box.height + padding * box.side
        stretch = min(max(math.sqrt(width / height), FEWEST_CELLS / cells), cells / FEWEST_CELLS)
        rows, columns = fast_length(cells / stretch), fast_length(cells * stretch)
        return cls((rows, columns), (rows * box.height / height, columns * box.width / width))

    @property
    def side(self) -> float:
        """The target's, in cells."""
        return math.sqrt(self.target[0] * self.target[1])

    def over(self, pose: Pose) -> Pose:
        """The part of the image that it covers for a target at `pose`."""
        return pose.grown(self.grid[1] / self.target[1], self.grid[0] / self.target[0])

    def moved(self, pose: Pose, right: float, down: float) -> Pose:
        """The target, moved by this many cells."""
        return pose.slid(right / self.target[1], down / self.target[0])


def fast_length(length: float) -> int:
    """An even length, of about this one, that transforms fast."""
    return 2 * int(fft.next_fast_len(max(round(length / 2), 1)))
