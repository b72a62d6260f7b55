"""The disturbance protocol: one scripted event on real footage, so that the truth about interference is known."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from visual_tracker.evaluation.following import Step, Trace
from visual_tracker.evaluation.metrics import Figures, share
from visual_tracker.evaluation.protocols.clips import Clip
from visual_tracker.evaluation.protocols.events import (
    BOARD_SIZE,
    EVENT_START,
    GAINS,
    JUMP,
    WINDOW_FRAMES,
    Script,
    perform,
    write_script,
)
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.patches import grey, in_colour, is_grey

ORIENTATIONS = {"plain": (False, False), "mirrored": (False, True), "reversed": (True, False), "both": (True, True)}
HELD_FROM = 100
HELD_SHARE = 0.8
ON_TARGET_OVERLAP = 0.3
GRACE_FRAMES = 3
_BOARD_PLACES = 5  # Along each side of the picture.
_GREY_SPREAD = 2  # Grey footage that has been through a colour codec keeps its channels this close, on average.


class Props(NamedTuple):
    board: Image
    decoy: Image

    @classmethod
    def cut_from(cls, image: Image, target: Box) -> Props:
        """From another clip: its target, and a board from the busiest place beside it. A blank board is too easy."""
        height, width = image.shape[:2]
        target = Box(*target)
        across, down = min(target.width * BOARD_SIZE, width / 2), min(target.height * BOARD_SIZE, height / 2)
        places = [
            Box(x, y, across, down)
            for x in np.linspace(0, width - across, _BOARD_PLACES)
            for y in np.linspace(0, height - down, _BOARD_PLACES)
        ]
        board = max(places, key=lambda place: (-overlap(place, target), _cut(image, place).std((0, 1)).mean()))
        return cls(_cut(image, board), _cut(image, target))


def suited_to(image: Image, foreign: Iterable[Image]) -> Iterable[Image]:
    """Pictures from other clips, grey if this one is, or colour alone would give them away."""
    pictures = map(grey, foreign) if is_grey(image, _GREY_SPREAD) else foreign
    return pictures if image.ndim == 2 else map(in_colour, pictures)


class Trial(NamedTuple):
    steps: Iterator[Step]
    judge: Callable[[Trace], Figures]


def window_steps(steps: Iterable[Step]) -> Iterator[Step]:
    """For as long as the target is there, which must be at least WINDOW_FRAMES."""
    count = 0
    for step in steps:
        if not step.can_start and count < WINDOW_FRAMES:
            raise ValueError(f"a disturbance window needs a true box in every frame; frame {step.frame} has none")
        if not step.can_start:
            return
        count += 1
        yield step
    if count < WINDOW_FRAMES:
        raise ValueError(f"a disturbance window needs {WINDOW_FRAMES} frames; this one has {count}")


def sudden_trial(event: str, clip: Clip, orientation: tuple[bool, bool], props: Props, jump: float = JUMP) -> Trial:
    """On the clip's first WINDOW_FRAMES."""
    window = Clip(WINDOW_FRAMES, clip.step_at)
    boxes = np.array([step.truth for step in window.play(None, *orientation)])
    script = write_script(event, boxes, window.step_at(0).image.shape[1], jump)
    cutout = props.board if event == "occlusion" else props.decoy
    return Trial(perform(script, window.play(None, *orientation), cutout), functools.partial(judge, script))


def judge(script: Script, trace: Trace) -> Figures:
    """The figures that apply to this trial's event, each from 0 to 1."""
    frame, claimed = trace["frame"], trace.claimed
    hidden = np.flatnonzero(script.hidden[frame])
    on_target = claimed & (trace.overlaps > ON_TARGET_OVERLAP)
    figures = {"held": share(on_target[frame >= HELD_FROM]) > HELD_SHARE}
    if len(hidden):
        figures["admitted"] = share(~claimed[hidden[GRACE_FRAMES:]])
    if script.event == "none":
        figures["false_alarms"] = share((~claimed | trace["occlusion"] | trace["illumination"])[1:])
    elif script.event == "occlusion":
        figures["occlusion_named"] = trace["occlusion"][EVENT_START : hidden[GRACE_FRAMES - 1] + 1].any()
    elif script.event in GAINS:
        soon = slice(EVENT_START, EVENT_START + GRACE_FRAMES)
        figures["lighting_named"] = trace["illumination"][soon].any() and not trace["occlusion"][soon].any()
    elif script.event == "decoy":
        on_decoy = claimed & (overlap(trace["box"], script.cover[frame]) > ON_TARGET_OVERLAP)
        figures["took_decoy"] = on_decoy.sum() > GRACE_FRAMES
    return {name: float(value) for name, value in figures.items()}


def _cut(image: Image, box: Box) -> Image:
    x, y, width, height = map(round, box.clipped(*image.shape[1::-1]))
    return image[y : y + height, x : x + width].copy()
