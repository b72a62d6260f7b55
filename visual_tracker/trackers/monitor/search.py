"""Searches a whole frame at a fixed cost for each frame, one tile at a time.

Each size of target has its own tiles. The next is the one that has waited longest, weighted by its nearness to the
expected place and size, so the search starts there and widens.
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
GROWTHS = (0.0, -0.3, 0.3, -0.6, 0.6)
"""Logarithms of the sizes that are tried. Each finds a target within about 0.15 of it."""
NEAR, RESIZING = 0.3, 4.0
"""Tiles: a smaller NEAR dwells more on the expected place, and a growth of 1 counts as RESIZING farther."""
RETILE_ABOVE = 0.2
"""Growth of the target."""
LEAST_VISIBLE = 0.3
SURVEY_PATIENCE = 0.05
"""Seconds for which a survey waits for a frame that has taken little work."""
SURVEY_EVERY = (0.3, 0.8)
"""Seconds: at first, and once the scene is known."""


class Search:
    def __init__(self, model: TargetModel, whole_frame: bool = True) -> None:
        self._model, self._whole_frame = model, whole_frame
        self._survey_at = 0.0
        self.restart(every_size=False)

    def restart(self, every_size: bool) -> None:
        self._growths = GROWTHS if every_size else GROWTHS[:1]
        self._grids: list[tuple[int, int]] = []

    def survey(self, target: Pose, is_busy: bool = False) -> None:
        """Call on each sure sighting. Now and then it searches a tile, to learn what else looks like the target."""
        now = self._model.scene.time
        if now >= self._survey_at + is_busy * SURVEY_PATIENCE:
            self._survey_at = now + min(max(now / 2, SURVEY_EVERY[0]), SURVEY_EVERY[1])
            if len(self._growths) > 1:
                self.restart(every_size=False)
            self._model.identity.note_distractors([pose for _, pose in self.next_places(target)], target)

    def skip_survey(self) -> None:
        """A detector is naming the distractors."""
        self._survey_at = self._model.scene.time + SURVEY_EVERY[1]

    def next_places(self, expected: Pose) -> list[tuple[float, Pose]]:
        """The best places in the next tile, with their scores, best first."""
        scene, correlation = self._model.scene, self._model.correlation
        middle, grid = self._next_tile(expected) if self._whole_frame else (expected, correlation.window.grid)
        places = correlation.scan(middle, grid, PLACES)
        return [each for each in places if each[1].box.visible_fraction(scene.width, scene.height) > LEAST_VISIBLE]

    def _next_tile(self, expected: Pose) -> tuple[Pose, tuple[int, int]]:
        if not self._grids or abs(math.log(expected.box.side / self._tiled_side)) > RETILE_ABOVE:
            self._lay_tiles(expected)
        (x, y), (xs, ys, growths) = expected.box.centre, self._middles.T
        distances = np.hypot(xs - x, ys - y) / (TILE_CELLS / self._model.correlation.window.side * expected.box.side)
        self._waits += 1
        tile = int((self._waits / (NEAR + distances + RESIZING * abs(growths))).argmax())
        self._waits[tile] = 0
        return expected.at(xs[tile], ys[tile]).reshaped(growths[tile]), self._grids[tile]

    def _lay_tiles(self, expected: Pose) -> None:
        scene, window = self._model.scene, self._model.correlation.window
        self._grids, middles = [], []
        for growth in self._growths:
            box = expected.reshaped(growth).box
            columns, xs = tiling(scene.width, box.width, window.target[1])
            rows, ys = tiling(scene.height, box.height, window.target[0])
            middles += [(x, y, growth) for x in xs for y in ys]
            self._grids += [(rows, columns)] * (len(xs) * len(ys))
        self._middles: Array = np.array(middles)
        self._waits: Array = np.zeros(len(middles))
        self._tiled_side: float = expected.box.side


def tiling(frame: float, target: float, target_cells: float) -> tuple[int, Array]:
    """Along one axis: a tile's length in cells, and the tiles' middles in pixels."""
    frame_cells = frame / target * target_cells
    margin = target_cells + 4  # tiles overlap, so that the target is whole in one of them
    count = min(math.ceil(frame_cells / max(TILE_CELLS - margin, margin)), MAX_TILES_ACROSS)
    length = min(max(frame_cells / count + margin, 2 * margin), 2 * TILE_CELLS)
    return fast_length(8 * math.ceil(length / 8)), (np.arange(count) + 0.5) * frame / count
