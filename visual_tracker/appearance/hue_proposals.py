"""The superpixel tracker's coarse step (Kim et al., Information Sciences 480, 2019).

Hue histograms of the target and of its surroundings give each pixel a chance of being the target's. The superpixels
where that chance best fills a box of the target's size are kept, and sampled.
"""

from __future__ import annotations

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.features.hue import hue_bins
from visual_tracker.vision.features.superpixels import superpixels
from visual_tracker.vision.patches import cut

HUES, GREYS = 24, 8
MAP_SIDE = 72
"""Any region shrinks to about this many pixels squared, so its size costs nothing."""
SUPERPIXELS = 150
CORE = 0.75
"""The middle of a box, which is mostly target."""
SURROUND_WEIGHT = 0.5
"""How much target colour around a place counts against it, so that a wall of that colour does not win."""
RARE_SHARE = 1e-3
"""A hue with a share below this is evidence for nothing."""
LEARNING_RATE = 0.1


class HueModel:
    def __init__(self, image: Image, box: Box) -> None:
        self._histograms = _histograms(image, box)

    def learn(self, image: Image, box: Box) -> None:
        self._histograms += LEARNING_RATE * (_histograms(image, box) - self._histograms)

    def probabilities(self, image: Image) -> Array:
        """Each pixel's chance of being the target's."""
        target, background = self._histograms
        return (target / (target + background + RARE_SHARE)).astype(np.float32)[hue_bins(image, HUES, GREYS)]

    def propose(
        self, image: Image, region: Box, size: Array, kept: int, samples: int, random: np.random.Generator
    ) -> Array:
        """Centres (n, 2) for a target of `size`: `samples` in each of up to `kept` superpixels, the likeliest first."""
        shape = np.clip(np.rint(np.array(region[2:]) * MAP_SIDE / region.side), 4, MAP_SIDE**2 // 4).astype(int)
        steps = region[2:] / shape
        small = cut(image, region, (int(shape[0]), int(shape[1])))
        best_first = np.argsort(-self._fit(small, size / steps).ravel(), kind="stable")
        labels = superpixels(small, SUPERPIXELS).ravel()[best_first]
        rows, columns = np.divmod(best_first, shape[0])
        points = (np.column_stack([columns, rows]) + 0.5) * steps + region[:2]

        peaks = np.sort(np.unique(labels, return_index=True)[1])
        chosen: list[Array] = []
        while len(peaks) and len(chosen) < kept:
            members = points[labels == labels[peaks[0]]]
            members = members[_near(members, members[0], size)]
            chosen.append(members[random.integers((len(members) + 1) // 2, size=samples)])  # of the likelier half
            peaks = peaks[~_near(points[peaks], members[0], size)]
        return np.vstack(chosen) + random.uniform(-0.5, 0.5, (len(chosen) * samples, 2)) * steps

    def _fit(self, image: Image, size: Array) -> Array:
        """How well a target of `size` centred on each pixel explains the colours there."""
        chances = self.probabilities(image)
        across, down = (int(length) | 1 for length in CORE * size)
        return cv2.blur(chances, (across, down)) - SURROUND_WEIGHT * cv2.blur(chances, (2 * across + 1, 2 * down + 1))


def _near(points: Array, centre: Array, size: Array) -> Array:
    return (np.abs(points - centre) <= size / 2).all(1)


def _histograms(image: Image, box: Box) -> Array:
    """The hues of the box's core and of its surroundings, each summing to 1."""
    bins = hue_bins(cut(image, box.grown(3), (MAP_SIDE, MAP_SIDE)), HUES, GREYS)
    edges = (round(MAP_SIDE * (1 - share) / 2) for share in (1, 1 / 3, CORE / 3))
    whole, inside, core = (
        np.bincount(bins[edge : MAP_SIDE - edge, edge : MAP_SIDE - edge].ravel(), minlength=HUES + GREYS)
        for edge in edges
    )
    counts = np.array([core, whole - inside])
    return counts / counts.sum(1, keepdims=True)
