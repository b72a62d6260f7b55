"""The scripted events of the disturbance protocol: first their geometry, then their pictures."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from visual_tracker.evaluation.following import Step
from visual_tracker.media import compositing
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box

EVENTS = ("none", "occlusion", "darken", "brighten", "jump", "exit", "decoy", "crossing", "dropped")
WINDOW_FRAMES = 125
EVENT_START = 40
EVENT_END = 85
"""The first frame after the event."""
SLIDE_FRAMES = 8
CROSSING_FRAMES = 20
KEPT_ONE_IN = 5
BOARD_SIZE = 1.6
GAINS = {"darken": 0.3, "brighten": 2.2}
JUMP = 0.3
"""Of the picture's width."""


@dataclass(frozen=True)
class Script:
    """What happens in each of a window's frames."""

    event: str
    truth: Array
    """(frames, 4): the target in the disturbed picture."""
    shift: Array
    """Whole pixels by which the picture has moved to the right."""
    gain: Array
    cover: Array
    """(frames, 4): the board or the decoy, NaN where there is none."""
    hidden: Array
    """True where nothing of the target can be seen."""
    kept: Array


def write_script(event: str, boxes: Array, image_width: int, jump: float = JUMP) -> Script:
    """The script for a window whose undisturbed true boxes are `boxes`."""
    frame = np.arange(len(boxes))
    during = (frame >= EVENT_START) & (frame < EVENT_END)
    slid_in = np.clip((frame - EVENT_START + 1) / SLIDE_FRAMES, 0, 1)
    shift, cover, hidden = np.zeros(len(boxes)), np.full_like(boxes, np.nan), np.zeros(len(boxes), bool)

    if event == "occlusion":
        slid_out = np.clip((frame - EVENT_END + SLIDE_FRAMES) / SLIDE_FRAMES, 0, 1)
        boards, hidden = board_at(boxes, slid_in + slid_out)
        cover[during] = boards[during]
    elif event == "crossing":
        progress = (frame - EVENT_START + 1) / (CROSSING_FRAMES + 1)
        passing = (progress > 0) & (progress < 1)
        cover[passing] = _beside(boxes, 2 * progress - 1, 1.0)[passing]
    elif event == "jump":
        shift[EVENT_START:] = _jump(boxes[EVENT_START:], image_width, jump)
    elif event in ("exit", "decoy"):
        shift[EVENT_END:] = back = _jump(boxes[EVENT_END:], image_width, jump)
        away = boxes[during & (slid_in == 1)]
        # Out by the edge that it will not come back near.
        out = -np.ceil((away[:, 0] + away[:, 2]).max()) if back >= 0 else np.ceil(image_width - away[:, 0].min())
        shift[during] = np.round(out * slid_in[during])
        left = boxes[:, 0] + shift
        hidden = during & ((left + boxes[:, 2] <= 0) | (left >= image_width))
        if event == "decoy":
            cover[hidden] = boxes[hidden]

    gain = np.where(during, GAINS.get(event, 1.0), 1.0)
    kept = ~during | (event != "dropped") | ((frame - EVENT_START + 1) % KEPT_ONE_IN == 0)
    return Script(event, boxes + np.outer(shift, (1, 0, 0, 0)), shift.astype(int), gain, cover, hidden, kept)


def perform(script: Script, steps: Iterable[Step], cutout: Image) -> Iterator[Step]:
    """The disturbed steps, numbered from 0. `cutout` is the look of the board or the decoy."""
    for frame, step in enumerate(steps):
        if not script.kept[frame]:
            continue
        image = step.image
        if script.shift[frame]:
            image = compositing.shift(image, script.shift[frame], 0)
        if script.gain[frame] != 1:
            image = compositing.relight(image, script.gain[frame])
        if not np.isnan(script.cover[frame, 0]):
            image = image.copy()
            compositing.paste(image, cutout, Box(*script.cover[frame]))
        yield Step(frame, step.stamp_ns, image, Box(*map(float, script.truth[frame])))


def board_at(boxes: Array, progress: Array) -> tuple[Array, Array]:
    """The board's boxes, and whether each hides the target. It touches its left at 0, is on it at 1 and past at 2."""
    offset = (progress - 1) * (BOARD_SIZE + 1) / 2
    return _beside(boxes, offset, BOARD_SIZE), np.abs(offset) <= (BOARD_SIZE - 1) / 2


def _beside(boxes: Array, widths_to_the_right: Array, size: float) -> Array:
    centres = boxes[:, :2] + boxes[:, 2:] / 2 + np.outer(widths_to_the_right * boxes[:, 2], (1, 0))
    return np.hstack([centres - size * boxes[:, 2:] / 2, size * boxes[:, 2:]])


def _jump(boxes: Array, image_width: int, jump: float) -> int:
    """A shift toward the side with more room, cut short where one of the boxes would leave."""
    left, right = boxes[:, 0].min(), image_width - (boxes[:, 0] + boxes[:, 2]).max()
    pixels = int(np.clip(max(left, right), 0, jump * image_width))
    return pixels if right >= left else -pixels
