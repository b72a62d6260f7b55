"""What can be learnt of a target from pictures alone, and the evidence that it gives for a place in a new stream."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from visual_tracker.appearance.correlation import CorrelationModel
from visual_tracker.appearance.descriptors import Describer
from visual_tracker.appearance.layouts import colour_layouts
from visual_tracker.trackers.memory.saved_target import Picture
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.patches import cut, grey, in_colour, is_grey
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

CELLS, COLOUR_WEIGHT = 32, 0.6
UPDATES = 24
"""Of the filters, shared among the pictures."""
MARGIN, FADE = 1.5, 0.2
"""Target sides: of surroundings that a filter learns from, and over which a picture fades into a borrowed backdrop."""
DISTRACTORS, APART_BELOW = 8, 0.1
"""Places that are learnt from each picture, and their overlap with the target."""
SCAN_CELLS = 80
SAME_PLACE = 0.3
"""Target sides."""
BESIDE = ((1, 0), (-1, 0), (0, 0.7), (0, -0.7))
CLUTTER_TEXTURE, CLUTTER_LAYOUT = 0.25, 0.6
"""Cosines that some part of any picture reaches. They stand for the distractors of a picture that shows none."""
DETAILED_SIDE, GREY_BELOW = 40.0, 5.0
"""Pixels, and levels between the channels: video decoders tint grey by a few."""


class Weights(NamedTuple):
    """In the log odds that a place is the target. The bar is set so that other clips and people stay below it."""

    texture: float
    layout: float
    other_texture: float
    other_layout: float
    peak: float
    surroundings: float
    detail: float
    bar: float


IN_COLOUR = Weights(4.5, 4.8, 3.5, 3.1, 11.4, 2.5, 0.7, 5.6)
"""After a logistic regression on annotated footage."""
IN_GREY = Weights(12.0, 1.0, 3.5, 0.5, 11.4, 0.5, 0.7, 8.0)
"""A layout is then only of brightness, which some part of any picture shares."""


class Candidate(NamedTuple):
    pose: Pose
    evidence: float


class Recogniser:
    def __init__(self, pictures: Sequence[Picture], frame: Image) -> None:
        """`frame` is of the new stream. It lends its colours to pictures that have no surroundings."""
        self._is_grey = frame.ndim == 2 or is_grey(pictures[-1].image, GREY_BELOW)
        """Then both are compared in grey, or whatever lacks colour would stand out as the target."""
        if self._is_grey:
            pictures, frame = [Picture(grey(each.image), each.box) for each in pictures], grey(frame)
        self.scene = Scene(frame)
        self.shape = pictures[-1].box
        """The target's proportions when it was last seen."""
        self._weights = IN_GREY if self._is_grey else IN_COLOUR
        self._describer = Describer(self.shape)
        self._learn_filters([_surrounded(picture, frame) for picture in reversed(pictures)])
        targets, distractors = zip(*map(self._examples, pictures), strict=True)
        self._layouts, self._textures = (np.concatenate(rows) for rows in zip(*targets, strict=True))
        self._other_layouts, self._other_textures = (np.concatenate(rows) for rows in zip(*distractors, strict=True))

    def show(self, image: Image) -> None:
        """The picture that the next calls are about."""
        self.scene.image = grey(image) if self._is_grey else image
        self.scene.height, self.scene.width = image.shape[:2]

    def judge(self, poses: Sequence[Pose]) -> list[Candidate]:
        """By descriptors alone, which is enough to rank places."""
        layouts, textures = self._describer.layouts_and_textures(self.scene, poses)
        weights = self._weights
        evidence = (
            weights.texture * (textures @ self._textures.T).max(1)
            + weights.layout * _closeness(layouts, self._layouts)
            - weights.other_texture * (textures @ self._other_textures.T).max(1, initial=CLUTTER_TEXTURE)
            - weights.other_layout * _closeness(layouts, self._other_layouts, CLUTTER_LAYOUT)
        )
        return [Candidate(*each) for each in zip(poses, evidence.tolist(), strict=True)]

    def examine(self, candidate: Candidate) -> Candidate:
        """With the rest of the evidence. Above 0, it then looks enough like the target to be claimed."""
        pose, weights = candidate.pose, self._weights
        peaks = [fix.peak for fix in self.correlation.locate(pose) if fix.pose.distance(pose) < SAME_PLACE]
        # A patch of scenery has the same colours on most sides. One side may be more of the target.
        beside = np.sort(_closeness(colour_layouts(self.scene, [pose.slid(*step) for step in BESIDE]), self._layouts))
        detail = math.log(min(pose.box.side / DETAILED_SIDE, 1.0))
        more = (
            weights.peak * max(peaks, default=0.0) - weights.surroundings * float(beside[-2]) + weights.detail * detail
        )
        return Candidate(pose, candidate.evidence + more - weights.bar)

    def _learn_filters(self, pictures: Sequence[Picture]) -> None:
        self.show(pictures[0].image)
        self.correlation = model = CorrelationModel(self.scene, pictures[0].box, CELLS, COLOUR_WEIGHT)
        (rows, columns), fixes = model.window.grid, []
        for image, box in pictures:
            self.show(image)
            fix = model.locate(Pose(box))[0]
            fixes.append(fix._replace(box=Box.around(columns, rows, fix.box.width, fix.box.height)))
        for update in range(UPDATES):
            model.learn(fixes[-1 - update % len(fixes)], 1.0)

    def _examples(self, picture: Picture) -> tuple[tuple[Array, Array], tuple[Array, Array]]:
        """Layouts and textures: of the target, also mirrored, and of what else in the picture is most like it."""
        image, box = picture
        self.show(cv2.flip(image, 1))
        mirrored = self._describer.layouts_and_textures(
            self.scene, [Pose(box._replace(x=image.shape[1] - box.x - box.width))]
        )
        self.show(image)
        middle = Pose(box).at(image.shape[1] / 2, image.shape[0] / 2)
        others = [
            place
            for _, place in self.correlation.scan(middle, (SCAN_CELLS, SCAN_CELLS), DISTRACTORS)
            if overlap(place.box, box) < APART_BELOW and place.box.visible_fraction(*image.shape[1::-1]) > 0.8
        ]
        layouts, textures = self._describer.layouts_and_textures(self.scene, [Pose(box), *others])
        target = np.concatenate([layouts[:1], mirrored[0]]), np.concatenate([textures[:1], mirrored[1]])
        return target, (layouts[1:], textures[1:])


def _closeness(layouts: Array, known: Array, least: float = 0.0) -> Array:
    """To the nearest known layout. The logarithm spreads out the cosines near 1, where people differ."""
    return -np.log(1.02 - (layouts @ known.T).max(1, initial=least))


def _surrounded(picture: Picture, backdrop: Image) -> Picture:
    """With the backdrop where its own surroundings are missing, or the target's own colours would count as those."""
    image, box = picture
    margin = math.ceil(MARGIN * box.side)
    size = math.ceil(box.width) + 2 * margin, math.ceil(box.height) + 2 * margin
    window = Box(round(box.x) - margin, round(box.y) - margin, *size)
    inside = np.zeros(size[::-1], np.float32)
    x, y, width, height = map(round, Box(-window.x, -window.y, *image.shape[1::-1]).clipped(*size))
    inside[y : y + height, x : x + width] = 1
    fade = 2 * math.ceil(FADE * box.side) + 1
    own = np.minimum(2 * cv2.blur(inside, (fade, fade)), 1)
    own_pixels, borrowed = in_colour(cut(image, window, size)), in_colour(cv2.resize(backdrop, size))
    return Picture(cv2.blendLinear(own_pixels, borrowed, own, 1 - own), box.moved(-window.x, -window.y))
