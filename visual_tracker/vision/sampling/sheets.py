"""The surroundings of candidate boxes, resampled so that every box has about one size, and stacked in one image.

Features are then computed once for all candidates, at a cost that follows neither the frame's size nor the target's.
"""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.patches import cut
from visual_tracker.vision.sampling.candidates import centres

BLOCK = 4
"""Pixels. The sheet's sides are multiples of it, and each tile has that margin for filters to read."""
REACH = 2.0
"""Box sizes between the centres of boxes that share a tile."""
SIZE_RATIO = 1.6
"""Between the sides of boxes that share a tile."""


def sheet_of(image: Image, boxes: Array, side: int) -> tuple[Image, Array]:
    """The sheet, and where boxes (n, 4) lie on it, each about `side` pixels square."""
    tiles, placed, top = [], np.empty(boxes.shape), 0
    for members in _neighbourhoods(boxes):
        group = boxes[members]
        zoom = side / group[0, 2:]
        corner = group[:, :2].min(0) - BLOCK / zoom
        size = (np.ceil(((group[:, :2] + group[:, 2:]).max(0) - corner) * zoom / BLOCK) + 1) * BLOCK
        tiles.append((top, cut(image, Box(*corner, *(size / zoom)), (int(size[0]), int(size[1])))))
        placed[members] = np.hstack([(group[:, :2] - corner) * zoom + (0, top), group[:, 2:] * zoom])
        top += int(size[1])
    sheet = np.zeros((top, max(tile.shape[1] for _, tile in tiles), *image.shape[2:]), np.uint8)
    for top, tile in tiles:
        sheet[top : top + tile.shape[0], : tile.shape[1]] = tile
    return sheet, placed


def colour_blocks(sheet: Image) -> Image:
    """The mean colour of each block of a grey or BGR sheet, as YCrCb."""
    blocks = cv2.resize(sheet, (sheet.shape[1] // BLOCK, sheet.shape[0] // BLOCK), interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(blocks if blocks.ndim == 3 else cv2.merge([blocks] * 3), cv2.COLOR_BGR2YCrCb)


def _neighbourhoods(boxes: Array) -> Iterator[Array]:
    """Indices of boxes that are near the first of them in place and size, until none is left."""
    points, left = centres(boxes), np.arange(len(boxes))
    while len(left):
        sizes = boxes[left, 2:]
        far = (np.abs(points[left] - points[left[0]]) > REACH * sizes[0]) | (
            np.maximum(sizes / sizes[0], sizes[0] / sizes) > SIZE_RATIO
        )
        apart = far[:, 0] | far[:, 1]
        yield left[~apart]
        left = left[apart]
