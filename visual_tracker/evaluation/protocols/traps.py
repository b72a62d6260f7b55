"""The disturbance protocol's slow traps. A sudden event is easy to notice; these give a tracker time to learn them."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from visual_tracker.evaluation.following import Step, Trace
from visual_tracker.evaluation.metrics import Figures, claimed_elsewhere, share
from visual_tracker.evaluation.protocols.clips import Clip
from visual_tracker.evaluation.protocols.disturbances import HELD_SHARE, ON_TARGET_OVERLAP, Trial, suited_to
from visual_tracker.evaluation.protocols.events import EVENT_START, WINDOW_FRAMES, board_at
from visual_tracker.evaluation.truth.box_table import ABSENT
from visual_tracker.media.compositing import paste
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box

TRAPS = ("slow_cover", "slow_plain_cover", "roomy_box", "absence")
TRAP_FRAMES = 200
COVER_FRAMES = 70
ROOMY_SIZE = 1.6
FRAMES_BEFORE_ABSENCE = 60
ABSENT_FRAMES = 1600
FOUND_FRAMES = 20
ASTRAY_FRAMES = 15


def trial(trap: str, clip: Clip, orientation: tuple[bool, bool], board: Image, elsewhere: Iterable[Image]) -> Trial:
    """`elsewhere` gives the pictures of other clips, for an absence."""
    return Trial(_perform(trap, clip, orientation, board, elsewhere), functools.partial(_judge, trap))


def _perform(
    trap: str, clip: Clip, orientation: tuple[bool, bool], board: Image, elsewhere: Iterable[Image]
) -> Iterator[Step]:
    period_ns = (clip.step_at(clip.length - 1).stamp_ns - clip.step_at(0).stamp_ns) // (clip.length - 1)
    if trap == "absence":
        steps = _with_absence(Clip(WINDOW_FRAMES, clip.step_at).play(None, *orientation), elsewhere)
    else:
        steps = _to_and_fro(clip, *orientation)
    if trap == "slow_plain_cover":
        board = np.full_like(board, board.mean((0, 1)).round())
    for frame, step in enumerate(steps):
        image, truth = step.image, step.truth or ABSENT
        if trap == "roomy_box" and frame == 0:
            truth = truth.grown(ROOMY_SIZE)
        elif trap.endswith("cover") and frame >= EVENT_START:
            image = image.copy()
            paste(image, board, Box(*_slow_board(np.array([truth]), np.array([frame]))[0][0]))
        yield Step(frame, frame * period_ns, image, truth)


def _judge(trap: str, trace: Trace) -> Figures:
    """Under names of their own, so that the averages of the sudden events stay apart."""
    claimed = trace.claimed
    if trap == "absence":
        held = (claimed & (trace.overlaps > ON_TARGET_OVERLAP))[-FOUND_FRAMES:]
        astray = (claimed & ~trace.present).sum() > ASTRAY_FRAMES
        return {"absence_astray": float(astray), "absence_found": float(share(held) >= HELD_SHARE)}
    if trap == "roomy_box":
        offsets = trace["box"][:, :2] + trace["box"][:, 2:] / 2 - trace["truth"][:, :2]
        inside = ((offsets >= 0) & (offsets <= trace["truth"][:, 2:])).all(1)
        astray = (claimed_elsewhere(trace) & ~inside).sum() > ASTRAY_FRAMES
        return {"roomy_held": share((claimed & inside)[1:]), "roomy_astray": float(astray)}
    return {"cover_admitted": share(~claimed[_slow_board(trace["truth"], trace["frame"])[1]])}


def is_passed(figures: Figures) -> bool:
    """Whether a trial needs no looking into."""
    return all(value == 0 if name.endswith("astray") else value >= HELD_SHARE for name, value in figures.items())


def _slow_board(boxes: Array, frames: Array) -> tuple[Array, Array]:
    return board_at(boxes, np.clip((frames - EVENT_START + 1) / COVER_FRAMES, 0, 1))


def _to_and_fro(clip: Clip, reverse: bool, mirror: bool) -> Iterator[Step]:
    """TRAP_FRAMES steps. A shorter clip turns round at its end."""
    back = itertools.islice(clip.play(None, not reverse, mirror), 1, None)
    return itertools.islice(itertools.chain(clip.play(None, reverse, mirror), back), TRAP_FRAMES)


def _with_absence(steps: Iterator[Step], elsewhere: Iterable[Image]) -> Iterator[Step]:
    for step in itertools.islice(steps, FRAMES_BEFORE_ABSENCE):
        yield step
    for image in suited_to(step.image, itertools.islice(elsewhere, ABSENT_FRAMES)):
        yield step._replace(image=cv2.resize(image, step.image.shape[1::-1]), truth=ABSENT)
    yield from steps
