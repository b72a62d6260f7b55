"""Finds a target of known shape in a window: a regularised correlation filter, helped by colour."""

from __future__ import annotations

import copy
import math
from typing import NamedTuple

import cv2
from scipy import fft

from visual_tracker.appearance.colour import ColourModel, colour_bins
from visual_tracker.appearance.evidence import Cues
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.correlation import bell, find_peak, flat_taper, grid_for
from visual_tracker.vision.features import CompactFeatures, halved
from visual_tracker.vision.patches import grey
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.regularised import RegularisedFilter
from visual_tracker.vision.scene import Scene

PADDING = 2.5
"""What the window adds to the target's width and height, in target sides."""
RAMP = 1.0
"""Target sides over which a window fades at its edges."""
REACH = 0.9
"""Sigma, in target sides, of the prior that prefers a window's middle."""
COLOUR_RATE = 0.06
FILTER_STEP = 1.2
SLOW_RATE = 0.06
MIX = 0.3


class Fix(NamedTuple):
    """The best place in a window, and what is needed to learn from it."""

    pose: Pose
    cues: Cues
    spectrum: Array
    bins: Array
    pixels: Image
    box: Box
    offset: tuple[float, float]
    """Cells right and down from the window's middle."""


class Locator:
    def __init__(self, scene: Scene, box: Box, cells: int, colour_weight: float) -> None:
        width, height = box.width + PADDING * box.side, box.height + PADDING * box.side
        self._grid = rows, columns = grid_for(width, height, cells)
        self.target = (rows * box.height / height, columns * box.width / width)
        """The target's size in cells, (rows, columns)."""
        self._side = math.sqrt(math.prod(self.target))
        self._prior = bell((2 * rows, 2 * columns), 2 * REACH * self._side)
        self._colour_weight = colour_weight
        patch = self._cut(scene, Pose(box), self._grid)
        self._features = CompactFeatures(patch)
        self.filter = RegularisedFilter(self._spectrum(patch), self.target)
        self.slow = copy.copy(self.filter)
        self._lessons = 0
        self._colour = ColourModel(colour_bins(halved(patch)), self._in_bins(0.0, 0.0))

    def branch(self) -> Locator:
        """A copy that learns on its own."""
        branch = copy.copy(self)
        branch.slow = copy.copy(self.slow)
        branch.filter, branch._colour = copy.copy(self.filter), copy.copy(self._colour)
        return branch

    def locate(self, scene: Scene, near: Pose, guide: Locator | None = None) -> Fix:
        """With a `guide`, one of its branches, that chooses the place and this one only gives the cues."""
        spectrum, bins, pixels = self._sample(scene, near, self._grid)
        response, cover = self._respond(spectrum, bins)
        leading = (guide or self).filter.respond(spectrum) + MIX * response
        leading_cover = guide._colour.cover(bins, 2 * self.target[1], 2 * self.target[0]) if guide else cover
        peak = find_peak(leading + (1 + MIX) * self._colour_weight * leading_cover, self._prior)
        rows, columns = self._grid
        at = min(round(rows + peak.down), 2 * rows - 1), min(round(columns + peak.right), 2 * columns - 1)
        right, down = peak.right / 2, peak.down / 2
        pose = near.slid(right / self.target[1], down / self.target[0])
        likeness = self._colour.likeness(bins, self._in_bins(right, down))
        height, rival = self._peak_and_rival(response, at)
        standing_out = cover.item(at) - cv2.mean(cover)[0]
        return Fix(pose, Cues(height, rival, standing_out, likeness), spectrum, bins, grey(pixels), self._in_bins(right, down), (right, down))

    def _peak_and_rival(self, response: Array, at: tuple[int, int]) -> tuple[float, float]:
        height = float(response[max(at[0] - 1, 0) : at[0] + 2, max(at[1] - 1, 0) : at[1] + 2].max())
        cv2.ellipse(response, (at[::-1], (2 * self.target[1], 2 * self.target[0]), 0), (0,), cv2.FILLED)
        return height, float(response.max())

    def scan(self, scene: Scene, near: Pose, grid: tuple[int, int], count: int) -> list[tuple[float, Pose]]:
        """The best few places, with their scores, in a window of any size and with no prior."""
        response, cover = self._respond(*self._sample(scene, near, grid)[:2])
        response += self._colour_weight * cover
        found = []
        for _ in range(count):
            peak = find_peak(response)
            found.append((peak.height, near.slid(peak.right / 2 / self.target[1], peak.down / 2 / self.target[0])))
            middle = (grid[1] + peak.right, grid[0] + peak.down)
            cv2.ellipse(response, (middle, (3 * self.target[1], 3 * self.target[0]), 0), (0,), cv2.FILLED)
        return found

    def learn(self, fix: Fix, weight: float) -> None:
        self.filter.learn(fix.spectrum, *fix.offset, weight * FILTER_STEP)
        self._lessons += 1
        if self._lessons % 4 == 0 and weight == 1:
            self.slow.restore(self.slow.weights + max(SLOW_RATE, 4 / (self._lessons + 4)) * (self.filter.weights - self.slow.weights))
        self._colour.learn(fix.bins, self._in_bins(*fix.offset), weight * COLOUR_RATE)

    def _sample(self, scene: Scene, near: Pose, grid: tuple[int, int]) -> tuple[Array, Array, Image]:
        patch = self._cut(scene, near, grid)
        pixels = halved(patch)
        return self._spectrum(patch), colour_bins(pixels), pixels

    def _respond(self, spectrum: Array, bins: Array) -> tuple[Array, Array]:
        return self.slow.respond(spectrum), self._colour.cover(bins, 2 * self.target[1], 2 * self.target[0])

    def _cut(self, scene: Scene, near: Pose, grid: tuple[int, int]) -> Image:
        return scene.cut(near.box.grown(grid[1] / self.target[1], grid[0] / self.target[0]), grid, near.angle)

    def _spectrum(self, patch: Image) -> Array:
        features = self._features(patch)
        features *= flat_taper(features.shape[1:], round(RAMP * self._side) + 1)
        return fft.rfft2(features)

    def _in_bins(self, right: float, down: float) -> Box:
        """The target, that many cells from the middle, in a map with two pixels to a cell."""
        return Box.around(self._grid[1] + 2 * right, self._grid[0] + 2 * down, 2 * self.target[1], 2 * self.target[0])
