"""What can be learnt of a target from pictures alone, and the evidence that it gives for a place in a new stream."""

from __future__ import annotations

import json
import math
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from visual_tracker.appearance.correlation import CorrelationModel
from visual_tracker.appearance.descriptors import Describer
from visual_tracker.appearance.gallery import KEPT_DISTRACTORS, KEPT_TARGETS, Gallery
from visual_tracker.appearance.layouts import colour_layouts
from visual_tracker.trackers.memory.saved_target import Picture
from visual_tracker.trackers.monitor.evidence import Terms, weigh
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.patches import cut, grey, in_colour, is_grey
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
"""Written by scripts/fit_recognition.py. There is a set for each `Recogniser.kind`."""
WEIGHTS: dict[str, Terms] = json.loads(WEIGHTS_FILE.read_text())

CELLS, COLOUR_WEIGHT = 24, 0.25
SUPPORT = 1.0
"""The filter takes in the target's outline, which is much of what tells it from clutter."""
UPDATES = 48
"""Of the filters, shared among the pictures."""
MARGIN, FADE = 1.5, 0.2
"""Target sides: of surroundings that a filter learns from, and over which a picture fades into a borrowed backdrop."""
DISTRACTORS, APART_BELOW = 6, 0.1
"""Places that are learnt from each picture, and their overlap with the target."""
SCAN_CELLS, PLACES = 64, 3
PRESUMED_PEAK = 0.4
GAINS = (0.65, 0.8, 1.0, 1.2, 1.45)
"""Of the light, or the exposure, since the pictures were taken."""
GROWTH, WIDENING = 0.12, 0.08
"""Logarithms of one frame's steps."""
MAX_WIDENING = 0.65
"""Logarithm of the most by which a candidate's proportions may differ from the target's."""
LEAST_VISIBLE, SMALLEST_SIDE = 0.6, 8.0
BESIDE = ((1, 0), (-1, 0), (0, 0.7), (0, -0.7))
CLUTTER_TEXTURE, CLUTTER_LAYOUT = 0.25, 0.6
"""Cosines that some part of any picture reaches. They stand for the distractors of a picture that shows none."""
DETAILED_SIDE, GREY_BELOW = 100.0, 5.0
"""Pixels, and levels between the channels: video decoders tint grey by a few."""


class Sighting(NamedTuple):
    pose: Pose
    terms: Terms
    evidence: float
    """The log odds that this is the target."""


class Recogniser:
    def __init__(self, pictures: Sequence[Picture], frame: Image) -> None:
        """`frame` is of the new stream. It lends its colours to pictures that have no surroundings."""
        self._is_grey = frame.ndim == 2 or is_grey(pictures[-1].image, GREY_BELOW)
        """Then both are compared in grey, or whatever lacks colour would stand out as the target."""
        lacks_colour = self._is_grey and not is_grey(frame, GREY_BELOW)
        if self._is_grey:
            pictures, frame = [Picture(grey(each.image), each.box) for each in pictures], grey(frame)
        self.scene = Scene(frame)
        self.shape = _likely_shape([picture.box for picture in pictures])
        self._describer = Describer(self.shape)
        latest = pictures[::-1][: KEPT_TARGETS // 2]
        self.views = [] if lacks_colour else latest
        """The pictures that show the target as this stream would."""
        self._learn_filters([_surrounded(picture, frame) for picture in latest])
        targets, distractors = zip(*map(self._examples, latest), strict=True)
        layouts, textures = map(np.concatenate, zip(*targets, strict=True))
        other_layouts, other_textures = map(np.concatenate, zip(*distractors, strict=True))
        self._layouts = Gallery(layouts, other_layouts[:KEPT_DISTRACTORS])
        self._textures = Gallery(textures, other_textures[:KEPT_DISTRACTORS])
        self._relit_layouts = np.concatenate([self._relit(picture, gain) for picture in latest for gain in GAINS])
        self.kind = "grey" if self._is_grey else "surrounded" if len(other_layouts) else "cropped"

    def show(self, image: Image) -> None:
        """The picture that the next calls are about."""
        self.scene.image = grey(image) if self._is_grey else image
        self.scene.height, self.scene.width = image.shape[:2]

    def scan(self, middle: Pose, grid: tuple[int, int]) -> list[Sighting]:
        """The best places in a tile. Their evidence is rough, and only ranks them."""
        return self._judge(self.correlation.scan(middle, grid, PLACES))

    def glance(self, boxes: Sequence[Box]) -> list[Sighting]:
        """Likewise for boxes from elsewhere, without the cost of the filter."""
        return self._judge([(PRESUMED_PEAK, Pose(box)) for box in boxes])

    def sight(self, near: Pose) -> Sighting | None:
        """The likeliest place around `near`, and a step better in size or proportions."""
        best, second = self.correlation.locate(near)[:2]
        steps = (0, 0), (GROWTH, 0), (-GROWTH, 0), (0, WIDENING), (0, -WIDENING)
        places = [(best.peak, best.pose.reshaped(*step)) for step in steps] + [(second.peak, second.pose)]
        return max(self._judge(places), key=lambda each: each.evidence, default=None)

    def _judge(self, places: Sequence[tuple[float, Pose]]) -> list[Sighting]:
        """Those of the filter's peaks where the target can be."""
        possible = [(peak, pose) for peak, pose in places if self._is_possible(pose.box)]
        if not possible:
            return []
        peaks, poses = zip(*possible, strict=True)
        layouts, textures = self._describer.layouts_and_textures(self.scene, poses)
        around = self._layouts.compare(colour_layouts(self.scene, [p.slid(*step) for p in poses for step in BESIDE]))
        besides = np.reshape([_closeness(match.target) for match in around], (len(poses), -1)).mean(1)
        matches = zip(self._layouts.compare(layouts), self._textures.compare(textures), strict=True)
        relit, sightings = (layouts @ self._relit_layouts.T).max(1), []
        for index, (layout, texture) in enumerate(matches):
            terms = {
                "peak": peaks[index],
                "layout": _closeness(layout.target),
                "relit_layout": _closeness(relit[index]),
                "layout_score": layout.score,
                "texture": texture.target,
                "other_layout": -_closeness(max(layout.distractor, CLUTTER_LAYOUT)),
                "other_texture": -max(texture.distractor, CLUTTER_TEXTURE),
                # A patch of scenery, or a part of the target, has the same colours beside it.
                "beside": -float(besides[index]),
                # Few colours, like few pixels, match by chance.
                "variety": math.log(layouts[index].sum()),
                "detail": math.log(min(poses[index].box.side / DETAILED_SIDE, 1.0)),
                "bias": 1.0,
            }
            sightings.append(Sighting(poses[index], terms, weigh(terms, WEIGHTS[self.kind])))
        return sightings

    def _is_possible(self, box: Box) -> bool:
        widening = math.log(box.width / box.height * self.shape.height / self.shape.width)
        is_in_view = box.visible_fraction(self.scene.width, self.scene.height) > LEAST_VISIBLE
        return is_in_view and box.side >= SMALLEST_SIDE and abs(widening) < MAX_WIDENING

    def _learn_filters(self, pictures: Sequence[Picture]) -> None:
        self.show(pictures[0].image)
        self.correlation = model = CorrelationModel(
            self.scene, Pose(self.shape).at(*pictures[0].box.centre).box, CELLS, COLOUR_WEIGHT, SUPPORT
        )
        (rows, columns), fixes = model.window.grid, []
        for image, box in pictures:
            self.show(image)
            fix = model.locate(Pose(box))[0]
            fixes.append(fix._replace(box=Box.around(columns, rows, fix.box.width, fix.box.height)))
        for update in range(UPDATES):
            model.learn(fixes[-1 - update % len(fixes)], 1.0)

    def _relit(self, picture: Picture, gain: float) -> Array:
        self.show(cv2.convertScaleAbs(picture.image, alpha=gain))
        return colour_layouts(self.scene, [Pose(picture.box)])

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


def _likely_shape(boxes: Sequence[Box]) -> Box:
    """The last box's size, with proportions halfway between its own and the usual ones."""
    ratios = [box.width / box.height for box in boxes]
    width = (ratios[-1] * statistics.median(ratios)) ** 0.25
    return Box(0, 0, width, 1 / width).grown(boxes[-1].side)


def _closeness(cosine: float) -> float:
    """The logarithm spreads out the cosines near 1, where people differ."""
    return -math.log(1.02 - cosine)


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
