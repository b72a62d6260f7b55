"""One target's distance over time: from depth where that is sound, and else from its size."""

from __future__ import annotations

import math
from typing import NamedTuple

from visual_tracker.targets.geometry.depth import target_depth
from visual_tracker.targets.geometry.depth_feed import Depth
from visual_tracker.targets.geometry.size import ApparentSize
from visual_tracker.targets.snapshot import Sighting, Snapshot

MOSTLY_OCCLUDED = 0.5

FARTHEST_DEPTH = 150.0
"""Metres. No depth camera sees so far, nor as near as this many millimetres."""

MOST_DISAGREEMENT = 2.0
"""How many times farther depth may put a target than its size does."""

PERSON_HEIGHTS = (1.2, 2.2)
NARROWEST_PERSON = 0.175
"""The width of one who stands side-on, over their height."""

CLOSE_SLOPE, FORESHORTENING, MOST_FORESHORTENING = 0.8, 0.18, 0.2
"""A tilted camera foreshortens a near target. Past this height over distance, its size gains a share of the excess."""

DRAWN_MARGIN = 0.015
"""Of the image's side. A box that is drawn around a person this near an edge was meant to reach it."""

FIXED_SIZE = "target_height needs a tracker that does not keep its box at one size, and a new selection"
CHOSEN_CUT = "the image cut the target when it was chosen, so its size is unknown. Choose it again when it is whole"
NO_READING = "depth has no reading on the target, which may be too near, far, dark or shiny. Give target_height too"
WRONG_UNITS = "Depth must be millimetres in 16UC1, or metres in 32FC1"


class Reading(NamedTuple):
    metres: float = math.nan
    problem: str = ""
    is_from_depth: bool = False


class RangeFinder:
    def __init__(self) -> None:
        self._size: ApparentSize | None = None
        self._share = math.nan
        """Of the target's height that its first box held, at the least."""
        self._measured_height = math.nan
        """Metres that the apparent size spans, by the latest depth."""
        self._last_depth = math.nan
        self._close_slope = CLOSE_SLOPE

    def distance_ahead(
        self, target: Sighting, snapshot: Snapshot, depth: Depth | None, target_height: float, pixel_slope: float
    ) -> Reading:
        """Along the optical axis, for a target that is seen. A pixel of its box spans `pixel_slope` at one metre."""
        slope = self._apparent_slope(target, snapshot, target_height, pixel_slope)
        interference = target.result.interference
        covered = interference.occluded_fraction
        if covered > MOSTLY_OCCLUDED or (interference.occlusion and math.isnan(covered)):
            return Reading()
        measured = self._from_depth(target, snapshot, depth, target_height / slope) if depth else Reading()
        if not math.isnan(measured.metres):
            if not interference.occlusion:
                self._measured_height = measured.metres * slope
            return measured
        if not target_height:
            return measured
        if not target.follows_size:
            return Reading(problem=FIXED_SIZE)
        height = self._share * target_height if math.isnan(self._measured_height) else self._measured_height
        if math.isnan(height):
            return Reading(problem=CHOSEN_CUT)
        # A cover can shorten the box, and is itself nearer.
        metres = math.nan if interference.occlusion else min(height, target_height) / slope
        return Reading(metres, "" if measured.problem == NO_READING else measured.problem)

    def _apparent_slope(self, target: Sighting, snapshot: Snapshot, target_height: float, pixel_slope: float) -> float:
        """The target's upright height over its distance."""
        if not (target_height and target.follows_size):
            self._size = None
            return math.nan
        if self._size:
            self._size.update(snapshot.image, target.result.box)
        else:
            self._size = ApparentSize(snapshot.image, target.result.box)
            self._share, self._measured_height = _share_in_box(target, snapshot, target_height), math.nan
            self._close_slope = max(self._size.pixels * pixel_slope, CLOSE_SLOPE)
        slope = self._size.pixels * pixel_slope
        return slope * (1 + min(FORESHORTENING * max(slope - self._close_slope, 0.0), MOST_FORESHORTENING))

    def _from_depth(self, target: Sighting, snapshot: Snapshot, depth: Depth, by_size: float) -> Reading:
        metres = target_depth(depth.metres, depth.box_of(target, snapshot), self._last_depth)
        if math.isnan(metres):
            return Reading(problem=NO_READING)
        if metres > FARTHEST_DEPTH:
            return Reading(problem=f"depth puts the target over {FARTHEST_DEPTH:g} m away. {WRONG_UNITS}")
        if metres > MOST_DISAGREEMENT * by_size:
            return Reading(problem=f"depth puts the target much farther than target_height does. {WRONG_UNITS}")
        self._last_depth = metres
        return Reading(metres, is_from_depth=True)


def _share_in_box(target: Sighting, snapshot: Snapshot, target_height: float) -> float:
    box, width, height = target.result.box, snapshot.image_width, snapshot.image_height
    if not PERSON_HEIGHTS[0] <= target_height <= PERSON_HEIGHTS[1]:
        return 1.0 if target.whole_height else math.nan
    if target.whole_height and not _reaches_edge(box.y, box.height, height):
        return 1.0
    if not _reaches_edge(box.x, box.width, width):
        return NARROWEST_PERSON * box.height / box.width
    return math.nan


def _reaches_edge(start: float, length: float, image_length: int) -> bool:
    return min(start, image_length - start - length) < DRAWN_MARGIN * image_length
