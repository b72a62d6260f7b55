"""Looks for a saved target in a new stream, at every place and size, at a fixed cost for each frame.

Filters propose places, a tile at a time. The best is followed and its box refined from frame to frame, and it is the
target once it has looked so for several frames, and clearly more so than anything else in view.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from visual_tracker.trackers.memory.recogniser import Candidate, Recogniser
from visual_tracker.trackers.memory.saved_target import SavedTarget
from visual_tracker.trackers.monitor.search import tiling
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.poses import Pose

TILES_A_FRAME, PLACES = 2, 3
SIZE_STEP = 0.3
"""Between the logarithms of the sizes that are searched."""
SMALLEST_SIDE, SMALLEST_SHARE = 12.0, 0.02
"""Pixels, and of the frame's side."""
SIZE_FAIRNESS = 0.6
"""At 1 each size would get the same time, and at 0 each tile; small sizes have far more tiles."""
LEAST_VISIBLE = 0.6
NUDGE, RESIZE, FIRST_STEPS = 0.07, 0.1, 2
MAX_WIDENING = 0.65
"""Logarithm of the most by which a candidate's proportions may differ from the target's."""
FRAMES_TO_VERIFY = 3
FIRST_DOUBT, DOUBT_FRAMES = 3.0, 6.0
"""Until most tiles have been seen, something better may be in one of them."""
WARINESS, WARY_FRAMES = 0.4, 150
"""The bar rises with the logarithm of the wait, since each passer-by is another chance of a false match."""
LEAD, RIVAL_FADING = 1.0, 0.03
"""Evidence: by which the candidate must beat anything else, and that such a rival loses with each frame."""


class Lookout:
    def __init__(self, target: SavedTarget, frame: Image) -> None:
        self._recogniser = Recogniser([picture.opened() for picture in target.pictures], frame)
        self._size = frame.shape[1], frame.shape[0]
        self._lay_tiles()
        self.guess = self._tiles[len(self._tiles) // 2][0].at(self._size[0] / 2, self._size[1] / 2).box
        """A box to report meanwhile."""
        self._candidate: Candidate | None = None
        self._offered: list[Pose] = []
        self._rival = -math.inf
        self._frames = self._convincing = 0

    def offer(self, boxes: Sequence[Box]) -> None:
        """A detector's boxes, which are looked at in the next frame."""
        self._offered = [Pose(box) for box in boxes]

    def look(self, image: Image) -> Box | None:
        """The target's box, if it has been verified in this frame."""
        self._recogniser.show(image)
        self._frames += 1
        self._rival -= RIVAL_FADING
        followed = self._candidate and self._followed(self._candidate.pose)
        places = [pose for _ in range(TILES_A_FRAME) for pose in self._next_places()] + self._offered
        self._offered = []
        found = self._best([pose for pose in places if not followed or overlap(pose.box, followed.pose.box) < 0.5])
        found = found and self._recogniser.examine(self._refined(found, FIRST_STEPS))
        ranked = sorted(filter(None, (followed, found)), key=lambda each: -each.evidence)
        self._candidate = best = ranked[0] if ranked else None
        if not best:
            self._convincing = 0
            return None
        if len(ranked) > 1 and not overlap(best.pose.box, ranked[1].pose.box):
            self._rival = max(self._rival, ranked[1].evidence)
            self._convincing *= best is followed
        doubt = FIRST_DOUBT * math.exp(-self._frames / DOUBT_FRAMES) + WARINESS * math.log1p(self._frames / WARY_FRAMES)
        bar = max(doubt, self._rival + LEAD)
        self._convincing = self._convincing + 1 if best.evidence > bar else 0
        return best.pose.box if self._convincing >= FRAMES_TO_VERIFY else None

    def _followed(self, last: Pose) -> Candidate | None:
        moved = self._best([last, self._recogniser.correlation.locate(last)[0].pose])
        return moved and self._recogniser.examine(self._refined(moved, 1))

    def _refined(self, candidate: Candidate, steps: int) -> Candidate:
        """Some steps uphill, in place, size or proportions."""
        for _ in range(steps):
            pose, nearby = candidate.pose, []
            for sign in (1, -1):
                nearby += [pose.slid(sign * NUDGE, 0), pose.slid(0, sign * NUDGE)]
                nearby += [pose.reshaped(sign * RESIZE), pose.reshaped(0, sign * RESIZE)]
            best = self._best(nearby)
            if not best or best.evidence <= candidate.evidence:
                break
            candidate = best
        return candidate

    def _best(self, poses: Sequence[Pose]) -> Candidate | None:
        possible = [pose for pose in poses if self._is_possible(pose.box)]
        return max(self._recogniser.judge(possible), key=lambda each: each.evidence) if possible else None

    def _is_possible(self, box: Box) -> bool:
        shape = self._recogniser.shape
        widening = math.log(box.width / box.height * shape.height / shape.width)
        is_in_view = box.visible_fraction(*self._size) > LEAST_VISIBLE
        return is_in_view and box.side >= SMALLEST_SIDE / 1.5 and abs(widening) < MAX_WIDENING

    def _next_places(self) -> list[Pose]:
        self._waits += self._urgencies
        tile = int(self._waits.argmax())
        self._waits[tile] = 0
        return [pose for _, pose in self._recogniser.correlation.scan(*self._tiles[tile], PLACES)]

    def _lay_tiles(self) -> None:
        (width, height), shape = self._size, self._recogniser.shape
        cells = self._recogniser.correlation.window.target
        largest = min(width / shape.width, height / shape.height)
        smallest = max(SMALLEST_SIDE, SMALLEST_SHARE * math.sqrt(width * height)) / shape.side
        self._tiles: list[tuple[Pose, tuple[int, int]]] = []
        urgencies: list[float] = []
        for step in range(max(math.ceil(math.log(largest / smallest) / SIZE_STEP), 0) + 1):
            pose = Pose(shape.grown(largest * math.exp(-step * SIZE_STEP)))
            columns, xs = tiling(width, pose.box.width, cells[1])
            rows, ys = tiling(height, pose.box.height, cells[0])
            self._tiles += [(pose.at(x, y), (rows, columns)) for x in xs for y in ys]
            urgencies += [(len(xs) * len(ys)) ** -SIZE_FAIRNESS] * (len(xs) * len(ys))
        self._urgencies, self._waits = np.array(urgencies), np.zeros(len(urgencies))
