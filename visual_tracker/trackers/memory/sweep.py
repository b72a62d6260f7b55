"""The order in which a frame's tiles are searched for a target of unknown place and size."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from visual_tracker.trackers.monitor.search import tiling
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.poses import Pose

CELLS_A_FRAME = 4200
TILE_OVERHEAD = 1200
"""What a tile costs besides its area, in cells."""
SIZE_STEP = 0.3
"""Between the logarithms of the sizes that are searched."""
SMALLEST_SIDE, SMALLEST_SHARE = 12.0, 0.02
"""Pixels, and of the frame's side."""
SIZE_FAIRNESS = 0.5
"""At 1 each size would get the same time, and at 0 each tile; small sizes have far more tiles."""
SHRUNKEN, DWARFING = 0.7, 2.5
"""Below this share of its size in the pictures a target is less likely, by this power: it is also hard to verify."""

Tile = tuple[Pose, tuple[int, int]]
"""The target in its middle, and its rows and columns of cells."""


class Sweep:
    def __init__(self, shape: Box, cells: tuple[float, float], width: int, height: int) -> None:
        """`shape` is the target in its pictures, and `cells` its rows and columns in a filter."""
        largest = min(width / shape.width, height / shape.height)
        smallest = max(SMALLEST_SIDE, SMALLEST_SHARE * math.sqrt(width * height)) / shape.side
        self._tiles: list[Tile] = []
        urgencies, chances = [], []
        for step in range(max(math.ceil(math.log(largest / smallest) / SIZE_STEP), 0) + 1):
            scale = largest * math.exp(-step * SIZE_STEP)
            pose, chance = Pose(shape.grown(scale)), min(scale / SHRUNKEN, 1.0) ** DWARFING
            columns, xs = tiling(width, pose.box.width, cells[1])
            rows, ys = tiling(height, pose.box.height, cells[0])
            middles = sorted(
                ((x, y) for x in xs for y in ys), key=lambda each: math.dist(each, (width / 2, height / 2))
            )
            self._tiles += [(pose.at(*middle), (rows, columns)) for middle in middles]
            urgencies += [(chance / len(middles)) ** SIZE_FAIRNESS] * len(middles)
            chances += [chance / len(middles)] * len(middles)
        self._urgencies, self._unseen = np.array(urgencies), np.array(chances) / sum(chances)
        self._waits = self._urgencies.copy()
        self._credit = 0

    @property
    def unseen(self) -> float:
        """The chance that the target is in a tile that has not been searched yet."""
        return float(self._unseen.sum())

    def next_tiles(self) -> Iterator[Tile]:
        """One frame's share."""
        self._credit += CELLS_A_FRAME
        while self._credit > 0:
            self._waits += self._urgencies
            # Every tile has its first turn sooner than its second.
            tile = int((self._waits * np.where(self._unseen > 0, 3, 1)).argmax())
            self._waits[tile] = self._unseen[tile] = 0
            self._credit -= math.prod(self._tiles[tile][1]) + TILE_OVERHEAD
            yield self._tiles[tile]
