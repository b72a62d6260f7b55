"""Finds a target of known shape in a window: a regularised correlation filter, helped by colour.

The short-term filter learns each new look and says where the target is. The long-term one is its long-run
average, which is hard to lead astray, and says how much that place is like the target.
"""

from __future__ import annotations

import copy
from typing import NamedTuple

import cv2
from scipy import fft

from visual_tracker.appearance.colour import ColourModel, colour_bins
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.correlation.regularised import SUPPORT, RegularisedFilter
from visual_tracker.vision.correlation.responses import bell, find_peak, flat_taper
from visual_tracker.vision.correlation.windows import Window
from visual_tracker.vision.features.maps import CompactFeatures, halved
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

PADDING = 2.5
RAMP = 1.0
"""Target sides over which a window fades at its edges."""
REACH = 0.9
"""Sigma, in target sides, of the prior that prefers a window's middle."""
PLACES, APART = 3, 1.5
"""Peaks that a window gives, and the box sizes around each in which there is no other."""
FILTER_STEP, COLOUR_RATE = 1.2, 0.06
LONG_TERM_RATE, LONG_TERM_EVERY = 0.08, 4
LONG_TERM_SAY = 0.6
"""The long-term filter's say in where the target is, beside the short-term one's 1."""


class Sample(NamedTuple):
    """A window of a frame. Its colour bins, like the responses to it, have two pixels to a cell."""

    spectrum: Array
    bins: Array


class Fix(NamedTuple):
    """A place in a window."""

    pose: Pose
    score: float
    """What ranks a window's places: both filters, colour, and nearness to the middle."""
    peak: float
    """The long-term filter's response."""
    foreground: float
    """How much its colours belong to the target, above the window's mean."""
    sample: Sample
    box: Box
    """In the sample's pictures."""


class CorrelationModel:
    def __init__(self, scene: Scene, box: Box, cells: int, colour_weight: float, support: float = SUPPORT) -> None:
        self.window = window = Window.around(box, PADDING, cells)
        self._scene, self._colour_weight = scene, colour_weight
        self._prior = bell((2 * window.grid[0], 2 * window.grid[1]), 2 * REACH * window.side)
        self._size = 2 * window.target[1], 2 * window.target[0]
        self._features = CompactFeatures(scene.cut(window.over(Pose(box)), window.grid))
        sample = self._sample(Pose(box), window)
        self._short_term = RegularisedFilter(sample.spectrum, window.target, support)
        self._long_term = copy.copy(self._short_term)
        self._colour = ColourModel(sample.bins, Box.around(window.grid[1], window.grid[0], *self._size))
        self._updates = 0

    def branch(self) -> CorrelationModel:
        """A copy that learns on its own. It is cheap, because learning replaces arrays and never writes to them."""
        branch = copy.copy(self)
        branch._short_term, branch._long_term = copy.copy(self._short_term), copy.copy(self._long_term)
        branch._colour = copy.copy(self._colour)
        return branch

    def locate(self, near: Pose, guide: CorrelationModel | None = None) -> list[Fix]:
        """The best places, best first. A `guide`, which is a branch, chooses them; this model rates them."""
        sample = self._sample(near, self.window)
        response = self._long_term.respond(sample.spectrum)
        foreground = self._colour.foreground(sample.bins, *self._size)
        guiding_foreground = guide._colour.foreground(sample.bins, *self._size) if guide else foreground
        guiding = (guide or self)._short_term.respond(sample.spectrum) + LONG_TERM_SAY * response
        guiding = guiding / (1 + LONG_TERM_SAY) + self._colour_weight * guiding_foreground
        (rows, columns), mean_foreground = self.window.grid, cv2.mean(foreground)[0]
        fixes: list[Fix] = []
        while len(fixes) < PLACES:
            right, down, height = find_peak(guiding, self._prior)
            box = Box.around(columns + right, rows + down, *self._size)
            row, column = min(round(rows + down), 2 * rows - 1), min(round(columns + right), 2 * columns - 1)
            peak = float(response[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2].max())
            pose, score = self.window.moved(near, right / 2, down / 2), height * self._prior.item(row, column)
            standing_out = foreground.item(row, column) - mean_foreground
            fixes.append(Fix(pose, score, peak, standing_out, sample, box))
            _blank(guiding, box.grown(APART))
        return fixes

    def likeness(self, fix: Fix) -> float:
        return self._colour.likeness(fix.sample.bins, fix.box)

    def scan(self, near: Pose, grid: tuple[int, int], count: int) -> list[tuple[float, Pose]]:
        """The best few places, with their scores, in a window of any size and with no prior."""
        sample = self._sample(near, Window(grid, self.window.target))
        foreground = self._colour.foreground(sample.bins, *self._size)
        response = self._long_term.respond(sample.spectrum) + self._colour_weight * foreground
        found = []
        for _ in range(count):
            right, down, score = find_peak(response)
            found.append((score, self.window.moved(near, right / 2, down / 2)))
            _blank(response, Box.around(grid[1] + right, grid[0] + down, *self._size).grown(APART))
        return found

    def learn(self, fix: Fix, weight: float) -> None:
        (x, y), (rows, columns) = fix.box.centre, self.window.grid
        self._short_term.learn(fix.sample.spectrum, (x - columns) / 2, (y - rows) / 2, weight * FILTER_STEP)
        self._colour.learn(fix.sample.bins, fix.box, weight * COLOUR_RATE)
        self._updates += 1
        if weight == 1 and self._updates % LONG_TERM_EVERY == 0:
            self._long_term.approach(
                self._short_term, max(LONG_TERM_RATE, LONG_TERM_EVERY / (self._updates + LONG_TERM_EVERY))
            )

    def _sample(self, near: Pose, window: Window) -> Sample:
        patch = self._scene.cut(window.over(near), window.grid)
        features = self._features(patch)
        features *= flat_taper(window.grid, round(RAMP * window.side) + 1)
        return Sample(fft.rfft2(features), colour_bins(halved(patch)))


def _blank(response: Array, box: Box) -> None:
    cv2.ellipse(response, (box.centre, (box.width, box.height), 0), (0,), cv2.FILLED)
