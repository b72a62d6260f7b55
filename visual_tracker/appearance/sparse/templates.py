"""The small pictures of boxes that both of SCM's models read."""

from __future__ import annotations

import numpy as np

from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.patches import cut_many, grey
from visual_tracker.vision.sampling.sheets import BLOCK, colour_blocks, sheet_of

TEMPLATE_SIDE = 32
GREY_PIXELS = TEMPLATE_SIDE**2
CHROMA_SIDE = 6
SHEET_SIDE = 24
"""Boxes are read at this size and enlarged. The blur keeps sparse codes steady under small shifts."""


def templates(image: Image, boxes: Array) -> Array:
    """Boxes (n, 4) as uint8 rows: GREY_PIXELS of grey, then a coarse grid of Cr and Cb."""
    sheet, placed = sheet_of(image, boxes, SHEET_SIDE)
    pixels = cut_many(grey(sheet), placed, (TEMPLATE_SIDE, TEMPLATE_SIDE))
    chroma = cut_many(colour_blocks(sheet), placed / BLOCK, (CHROMA_SIDE, CHROMA_SIDE))[..., 1:]
    return np.hstack([pixels.reshape(len(boxes), -1), chroma.reshape(len(boxes), -1)])
