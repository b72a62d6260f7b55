"""A second locator's own track of the target, and how far its word counts.

The second locator, in practice a network, knows the kind of thing that the target is in any shape, but not which one.
So it notes how well it has lately rated anything else, and vouches only for a target that it has had to itself.
"""

from __future__ import annotations

from typing import Protocol

import numpy as np

from visual_tracker.appearance.network.nanotrack import Proposals
from visual_tracker.trackers.monitor.evidence import ramp
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import MIN_SIDE, Box, overlap
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

NOTHING, BREAK_BELOW, CLEAR_ABOVE = -5.0, 1.0, 6.0
"""Log odds: of plain background; under which the track is broken; over which a narrow window is enough."""
WIDE_EVERY = 0.15
"""Seconds. Only a wide window shows the distractors."""
SIZE_RATE = 0.35
FRAMING, MOST_FRAMING = 0.6, 1.5
"""The share of the difference between the first box and its own that it takes for the user's framing, and the limit."""
SIDE_MARGIN = 0.01
"""Of the frame's width. A box drawn round a cut target seldom quite touches the side."""
APART_BELOW, SAME_ABOVE = 0.15, 0.4
"""Overlaps."""
LONE_BELOW, CROWDED_ABOVE, DISTRACTOR_FADING = -2.0, 2.0, 0.5
"""A distractor's log odds, and how many it loses each second."""


class Proposer(Protocol):
    def propose(self, image: Image, expected: Box, *, wide: bool = True) -> Proposals:
        """Boxes around the expected one, each with the log odds that it is the target."""


class Partner:
    def __init__(self, proposer: Proposer, scene: Scene, box: Box) -> None:
        self._proposer, self._scene = proposer, scene
        self.distractor = NOTHING
        """The best log odds that anything else has lately had."""
        self.looked_at = self._wide_at = 0.0
        self.log_odds = CLEAR_ABOVE
        self._framing = 1.0, 1.0
        self.restart(box)
        self.look(wide=True)
        across, down = np.clip(np.divide(box[2:], self.box[2:]) ** FRAMING, 1 / MOST_FRAMING, MOST_FRAMING).tolist()
        self._framing = across, down
        self.restart(box)

    def restart(self, box: Box, *, is_claimed: bool = True) -> None:
        self.box = self._expected = box
        self.is_unbroken = is_claimed
        """Whether it has seen the target at every look since the monitor last claimed it."""

    def carry(self, right: float, down: float) -> None:
        self.box, self._expected = self.box.moved(right, down), self._expected.moved(right, down)

    def look(self, wide: bool) -> None:
        scene = self._scene
        wide = wide or scene.time >= self._wide_at or self.log_odds < CLEAR_ABOVE
        if wide:
            self._wide_at = scene.time + WIDE_EVERY
        self._proposals = found = self._proposer.propose(scene.image, self._expected, wide=wide)
        box, self.log_odds = found.box.confined(scene.width, scene.height), float(found.log_odds[found.best])
        carried, self.box = self.box, box.grown(*self._framing)
        self.steadiness = float(overlap(carried, self.box))
        """How well the box that was carried along had foreseen this one."""
        self.is_unbroken &= self.log_odds > BREAK_BELOW

        # The window's size follows slowly, or one poor box would spoil the next look too.
        eased = Pose(self._expected).shaped_toward(Pose(box), SIZE_RATE * float(found.trust[found.best])).box
        width, height = min(eased.width, scene.width), min(eased.height, scene.height)
        self._expected = Box.around(*self.box.centre, max(width, MIN_SIDE), max(height, MIN_SIDE))

        others = found.log_odds[overlap(found.boxes, found.box) < APART_BELOW]
        faded = self.distractor - DISTRACTOR_FADING * (scene.time - self.looked_at)
        self.distractor, self.looked_at = max(faded, float(others.max(initial=NOTHING))), scene.time

    def log_odds_at(self, box: Box) -> float:
        """By the last look."""
        return float(self._proposals.log_odds[overlap(self._proposals.boxes, box) > SAME_ABOVE].max(initial=NOTHING))

    @property
    def loneness(self) -> float:
        """From 1, where nothing else is like the target, to 0 in a crowd."""
        return ramp(self.distractor, CROWDED_ABOVE, LONE_BELOW)


def is_whole(box: Box, scene: Scene) -> bool:
    """Shown a first picture that the frame's side has cut, a network later boxes far too much around the target."""
    return min(box.x, scene.width - box.x - box.width) > SIDE_MARGIN * scene.width
