"""A target's box and label, and a caption, on a picture."""

from __future__ import annotations

from collections.abc import Sequence

import cv2

from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box

Colour = tuple[int, int, int]

WHITE = (255, 255, 255)
STATE_COLOURS = {"TRACKING": (90, 220, 70), "INTERFERED": (0, 190, 255), "LOST": (80, 80, 255)}
"""BGR."""

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_TEXT_SCALE = 0.5
_MARGIN = 4
_CORNER = 0.2
"""The share of each side that a lost target's corner marks take."""


def draw_target(image: Image, box: Box, label: str, state_name: str, colour: Colour | None = None) -> None:
    """Draw in place on a BGR image (see `compositing.as_bgr`). A lost target's box is a guess: it gets corners only."""
    height, width = image.shape[:2]
    colour = colour or STATE_COLOURS[state_name]
    zoom = _zoom(image)
    thickness = round(2 * zoom)
    # Kept near the image, because OpenCV takes 32-bit coordinates.
    near = Box(*box).moved(width, height).clipped(3 * width, 3 * height).moved(-width, -height)
    left, top, right, bottom = round(near.x), round(near.y), round(near.x + near.width), round(near.y + near.height)
    if state_name == "LOST":
        for x, other_x in ((left, right), (right, left)):
            for y, other_y in ((top, bottom), (bottom, top)):
                cv2.line(image, (x, y), (round(x + _CORNER * (other_x - x)), y), colour, thickness)
                cv2.line(image, (x, y), (x, round(y + _CORNER * (other_y - y))), colour, thickness)
    else:
        cv2.rectangle(image, (left, top), (right, bottom), colour, thickness)
    if label:
        _draw_label(image, label, left - thickness // 2, top, colour, zoom)


def draw_caption(image: Image, lines: Sequence[tuple[str, Colour]]) -> None:
    """Texts on plates of their colours, down from the top left corner."""
    bottom = 0
    for text, colour in lines:
        bottom += _plate_size(text, _zoom(image))[1]
        _draw_label(image, text, 0, bottom, colour, _zoom(image))


def _zoom(image: Image) -> float:
    return max(min(image.shape[:2]) / 480, 0.7)


def _plate_size(label: str, zoom: float) -> tuple[int, int]:
    (width, height), _ = cv2.getTextSize(label, _FONT, _TEXT_SCALE * zoom, round(zoom))
    return width + 2 * round(_MARGIN * zoom), height + 2 * round(_MARGIN * zoom)


def _draw_label(image: Image, label: str, left: int, bottom: int, colour: Colour, zoom: float) -> None:
    """A plate that stands on (left, bottom), moved as far as it takes to stay in the picture."""
    scale, stroke, margin = _TEXT_SCALE * zoom, round(zoom), round(_MARGIN * zoom)
    plate_width, plate_height = _plate_size(label, zoom)
    left = max(min(left, image.shape[1] - plate_width), 0)
    bottom = max(min(bottom, image.shape[0]), plate_height)
    cv2.rectangle(image, (left, bottom - plate_height), (left + plate_width, bottom), colour, cv2.FILLED)
    cv2.putText(image, label, (left + margin, bottom - margin), _FONT, scale, (0, 0, 0), stroke, cv2.LINE_AA)
