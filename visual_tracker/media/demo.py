"""The demo scene: a flying saucer, with its cup, over a launch pad. It is made of scikit-image's photographs.

The saucer moves and changes size, passes behind a chimney, the light dims for a while, and the camera jerks.
"""

from __future__ import annotations

import importlib
from collections.abc import Iterator

import cv2
import numpy as np

from visual_tracker.media.compositing import paste, relight
from visual_tracker.media.frames import Frame, FrameSource
from visual_tracker.stamps import SECOND
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box

WIDTH, HEIGHT = 640, 480
RATE = 30.0
FRAME_COUNT = 360

FIRST_BOX = Box(70.0, 150.0, 78.0, 72.0)
DIM_FRAMES = range(210, 255)
JERK_FRAME = 300

_DIM_GAIN = 0.45
_JERK = (110, 24)
"""Pixels that the view moves to the right and down."""
_CHIMNEY = Box(300.0, 96.0, 140.0, HEIGHT + _JERK[1] - 96.0)
_ROUTE = (
    # frame, centre x, centre y, size against the first box
    (0, *FIRST_BOX.centre, 1.0),
    (45, 150, 270, 1.15),
    (90, 236, 250, 1.25),
    (165, 500, 225, 1.15),
    (210, 560, 160, 1.0),
    (255, 545, 250, 1.2),
    (300, 580, 300, 1.4),
    (FRAME_COUNT, 640, 200, 1.15),
)


def true_box(index: int) -> Box:
    """Where the target is in a frame, seen or not."""
    return _scene_box(index).moved(*(-pixels for pixels in _view_corner(index)))


def hidden_fraction(index: int) -> float:
    """The share of the target's box that the chimney covers."""
    return _scene_box(index).moved(-_CHIMNEY.x, -_CHIMNEY.y).visible_fraction(_CHIMNEY.width, _CHIMNEY.height)


class DemoScene(FrameSource):
    name = "demo"
    frame_count = FRAME_COUNT
    rate = RATE

    def __init__(self) -> None:
        data = importlib.import_module("skimage.data")  # slow to import, and the scene's truth does not need it
        self._background = cv2.resize(
            _bgr(data.rocket()), (WIDTH + _JERK[0], HEIGHT + _JERK[1]), interpolation=cv2.INTER_CUBIC
        )
        self._saucer, self._opacity = _cut_out_saucer(_bgr(data.coffee()))
        self._chimney = _build_chimney(data.brick())

    def render(self, index: int) -> Image:
        left, top = _view_corner(index)
        image = self._background[top : top + HEIGHT, left : left + WIDTH].copy()
        paste(image, self._saucer, true_box(index), self._opacity)
        x, y = int(_CHIMNEY.x) - left, int(_CHIMNEY.y) - top
        image[y:, x : x + self._chimney.shape[1]] = self._chimney[: HEIGHT - y]
        return relight(image, _DIM_GAIN) if index in DIM_FRAMES else image

    def frames_from(self, start: int) -> Iterator[Frame]:
        for index in range(start, FRAME_COUNT):
            yield Frame(self.render(index), round(index * SECOND / RATE), index=index)


def _view_corner(index: int) -> tuple[int, int]:
    return _JERK if index >= JERK_FRAME else (0, 0)


def _scene_box(index: int) -> Box:
    frames, *tracks = np.array(_ROUTE).T
    # Averaging along the straight legs rounds their corners. The window opens from nothing, so frame 0 is exact.
    window = index + np.linspace(-1, 1, 21) * min(index, 15)
    x, y, size = (np.interp(window, frames, track).mean() for track in tracks)
    return Box.around(x, y, FIRST_BOX.width * size, FIRST_BOX.height * size)


def _bgr(photograph: Array) -> Image:
    return cv2.cvtColor(photograph, cv2.COLOR_RGB2BGR)


def _cut_out_saucer(coffee: Image) -> tuple[Image, Array]:
    outline = np.zeros(coffee.shape[:2], np.uint8)
    for centre, half_axes in (((278, 228), (201, 161)), ((290, 112), (119, 94))):  # the saucer and the cup's rim
        cv2.ellipse(outline, centre, half_axes, 0, 0, 360, (255,), cv2.FILLED)
    left, top, width, height = cv2.boundingRect(outline)
    size = (round(1.4 * FIRST_BOX.width), round(1.4 * FIRST_BOX.height))
    saucer, opacity = (
        cv2.resize(layer[top : top + height, left : left + width], size, interpolation=cv2.INTER_AREA)
        for layer in (coffee, outline)
    )
    return saucer, opacity.astype(np.float32) / 255


def _build_chimney(brick: Array) -> Image:
    width, height = int(_CHIMNEY.width), int(_CHIMNEY.height)
    courses = cv2.resize(brick.T[:, 256:], (width, height), interpolation=cv2.INTER_AREA)
    roundness = 0.45 + 0.65 * np.sin(np.linspace(0.5, 3.0, width))
    tint = (1.0, 1.05, 1.1)
    return np.clip(courses[..., None] * roundness[:, None] * tint, 0, 255).astype(np.uint8)
