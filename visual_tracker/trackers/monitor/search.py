"""Searches a whole frame at a fixed cost for each frame, one tile at a time.

The next tile is the one that has waited longest, weighted by its nearness to where the target should be, so the
search starts there and widens. Each visit to a tile tries the next of a few target sizes.
"""

from __future__ import annotations

import math

import numpy as np

from visual_tracker.trackers.monitor.model import TargetModel
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.correlation.windows import fast_length
from visual_tracker.vision.poses import Pose

TILE_CELLS = 80
MAX_TILES_ACROSS = 64
PLACES = 5
GROWTHS = (0.0, -0.25, 0.0, 0.25, 0.0, -0.5, 0.5)
"""Logarithms of the sizes that are tried."""
NEAR = 0.3
"""Tiles. Smaller makes the search dwell more on the expected place."""
LEAST_VISIBLE = 0.3
SURVEY_EVERY = (15, 45)
"""Sure sightings: at first, and once the scene is known."""


class Search:
    def __init__(self, model: TargetModel, whole_frame: bool = True) -> None:
        self._model, self._whole_frame = model, whole_frame
        self._sightings = self._survey_at = 0
        self.restart()

    def restart(self) -> None:
        self._last_turns, self._visits = np.zeros((2, MAX_TILES_ACROSS, MAX_TILES_ACROSS), int)
        self._turn = 0

    def survey(self, target: Pose) -> None:
        """Call on each sure sighting. Now and then it searches a tile, to learn what else looks like the target."""
        if self._sightings >= self._survey_at:
            self._survey_at += min(max(self._sightings, SURVEY_EVERY[0]), SURVEY_EVERY[1])
            self._model.note_distractors([pose for _, pose in self.next_places(target)], target)
        self._sightings += 1

    def next_places(self, expected: Pose) -> list[tuple[float, Pose]]:
        """The best places in the next tile, with their scores, best first."""
        scene, correlation = self._model.scene, self._model.correlation
        middle, grid = self._next_tile(expected) if self._whole_frame else (expected, correlation.window.grid)
        places = correlation.scan(middle, grid, PLACES)
        return [each for each in places if each[1].box.visible_fraction(scene.width, scene.height) > LEAST_VISIBLE]

    def _next_tile(self, expected: Pose) -> tuple[Pose, tuple[int, int]]:
        scene, window = self._model.scene, self._model.correlation.window
        columns, xs = _tiling(scene.width, expected.box.width, window.target[1])
        rows, ys = _tiling(scene.height, expected.box.height, window.target[0])
        x, y = expected.box.centre
        distances = np.hypot(xs - x, ys[:, None] - y) / (TILE_CELLS / window.side * expected.box.side)
        self._turn += 1
        waits = self._turn - self._last_turns[: len(ys), : len(xs)]
        row, column = tile = divmod(int((waits / (NEAR + distances)).argmax()), len(xs))
        growth = GROWTHS[self._visits[tile] % len(GROWTHS)]
        self._last_turns[tile] = self._turn
        self._visits[tile] += 1
        return expected.at(xs[column], ys[row]).reshaped(growth), (rows, columns)


def _tiling(frame: float, target: float, target_cells: float) -> tuple[int, Array]:
    """Along one axis: a tile's length in cells, and the tiles' middles in pixels."""
    frame_cells = frame / target * target_cells
    margin = target_cells + 4  # tiles overlap, so that the target is whole in one of them
    count = min(math.ceil(frame_cells / max(TILE_CELLS - margin, margin)), MAX_TILES_ACROSS)
    length = min(max(frame_cells / count + margin, 2 * margin), 2 * TILE_CELLS)
    return fast_length(8 * math.ceil(length / 8)), (np.arange(count) + 0.5) * frame / count
