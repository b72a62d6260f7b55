"""Searches a whole frame at a fixed cost for each frame, one tile at a time.

The next tile is the one that has waited longest, weighted by its nearness to where the target should be, so the
search starts there and widens. Each visit to a tile tries the next of a few target sizes.
"""

from __future__ import annotations

import math

import numpy as np

from visual_tracker.appearance.target_model import TargetModel
from visual_tracker.vision.correlation import fast_length
from visual_tracker.vision.poses import Pose

TILE_CELLS = 88
PLACES = 5
GROWTHS = (0.0, -0.25, 0.0, 0.25, 0.0, -0.5, 0.5)
MAX_TILES_ACROSS = 64
SURVEY_EVERY = 20


class Search:
    def __init__(self, model: TargetModel) -> None:
        self._model = model
        self._sightings = 0
        self.restart()

    def restart(self) -> None:
        self._visits: dict[tuple[int, int], tuple[int, int]] = {}
        self._turn = 0

    def survey(self, target: Pose) -> None:
        """Call on each sure sighting. Now and then it searches a tile, to learn what else looks like the target."""
        if self._sightings % SURVEY_EVERY == 0:
            places = [pose for _, pose in self.next_places(target) if target.distance(pose) > 1]
            self._model.note_impostors(places, target)
            for place in places[:2]:
                self._model.note_rival(place, target)
        self._sightings += 1

    def next_places(self, expected: Pose) -> list[tuple[float, Pose]]:
        """The best places in the next tile."""
        self._turn += 1
        scene, target = self._model.scene, self._model.locator.target
        upright = expected.upright
        columns, xs = _tiling(scene.width, expected.box.width, target[1])
        rows, ys = _tiling(scene.height, expected.box.height, target[0])
        x, y = upright.centre
        waits = np.full((len(ys), len(xs)), self._turn + 1.0)
        for (row, column), (turn, _) in self._visits.items():
            if row < len(ys) and column < len(xs):
                waits[row, column] = self._turn - turn
        span = TILE_CELLS / math.sqrt(math.prod(target)) * upright.side
        nearness = 1 / (0.3 + np.hypot(xs - x, ys[:, None] - y) / span)
        row, column = divmod(int((waits * nearness).argmax()), len(xs))
        visits = self._visits.get((row, column), (0, 0))[1]
        self._visits[row, column] = (self._turn, visits + 1)
        middle = expected.at(xs[column], ys[row]).reshaped(GROWTHS[visits % len(GROWTHS)])
        places = self._model.locator.scan(scene, middle, (rows, columns), PLACES)
        return [(score, pose) for score, pose in places if pose.box.visible_fraction(scene.width, scene.height) > 0.3]


def _tiling(frame: float, target: float, target_cells: float) -> tuple[int, np.ndarray]:
    """Along one axis: a tile's length in cells, and the tiles' middles in pixels."""
    cell = target / target_cells
    margin = target_cells + 4
    count = min(math.ceil(frame / cell / max(TILE_CELLS - margin, margin)), MAX_TILES_ACROSS)
    length = min(max(frame / cell / count + margin, 2 * margin), 2 * TILE_CELLS)
    return fast_length(8 * math.ceil(length / 8)), (np.arange(count) + 0.5) * frame / count
