"""`label`'s window: the picture, a timeline to scrub, and the keys."""

from __future__ import annotations

import functools
import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from visual_tracker.cli.label.filling import BACKWARD, FORWARD, Filler
from visual_tracker.cli.label.label_file import LabelFile
from visual_tracker.cli.label.timeline import Timeline
from visual_tracker.evaluation.metrics import runs_of
from visual_tracker.evaluation.truth.box_table import ABSENT
from visual_tracker.media.frames import Frame
from visual_tracker.media.sources.reel import Reel
from visual_tracker.media.window import SelectionWindow
from visual_tracker.stamps import SECOND
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import MIN_SIDE, Box

_KEYS = (
    "Drag: label the target     X: absent     F, B: accept the forward (cyan) or backward (magenta) box\n"
    "Left, Right: step (Shift: 10)     Page Up, Page Down: a twentieth     Up, Down: labels\n"
    "D: go to a disagreement     Delete: remove     Z: undo     Q: quit (every change is saved)"
)
_SUGGESTIONS = {FORWARD: ("F", "cyan", "nw"), BACKWARD: ("B", "magenta", "se")}
_LABEL_COLOUR = "green2"
_WIDTH = 960
_PAGES = 20
_SURVEY_PERIOD = 0.5
"""Seconds."""


class LabelWindow(SelectionWindow):
    def __init__(self, name: str, reel: Reel, labels: LabelFile, filler: Filler) -> None:
        super().__init__("Label", _KEYS, lambda box, frame, _: self._put(frame, box), _WIDTH)
        self._source_name, self._reel, self._labels, self._filler = name, reel, labels, filler
        self._wanted = max(labels.boxes, default=0)
        self._index = -1
        self._shown: Frame | None = None
        self._offered: dict[int, Box] = {}
        self._remark = ""
        self._due = 0.0
        self._timeline = Timeline(self, lambda share: self._go_to(int(share * reel.length)))
        self._timeline.pack(fill="x", after=self._canvas)
        self._bind_keys()
        self.refresh()

    def refresh(self) -> None:
        """Moves are only noted as they come, so that a held key or a scrub leaves no queue of frames to show."""
        moved = self._wanted != self._index
        if moved:
            self._show_wanted()
        if moved or time.monotonic() >= self._due:
            self._due = time.monotonic() + _SURVEY_PERIOD
            self._draw()

    def _bind_keys(self) -> None:
        page = max(self._reel.length // _PAGES, 1)
        steps = {"Left": -1, "Right": 1, "Shift-Left": -10, "Shift-Right": 10, "Prior": -page, "Next": page}
        actions: dict[str, Callable[[], None]] = {
            **{key: functools.partial(self._step, frames) for key, frames in steps.items()},
            "Home": lambda: self._go_to(0),
            "End": lambda: self._go_to(self._reel.length - 1),
            "Up": lambda: self._go_to(max((n for n in self._labels.boxes if n < self._wanted), default=self._wanted)),
            "Down": lambda: self._go_to(min((n for n in self._labels.boxes if n > self._wanted), default=self._wanted)),
            "Delete": lambda: self._mark(None),
            "x": lambda: self._mark(ABSENT),
            "f": lambda: self._accept(FORWARD),
            "b": lambda: self._accept(BACKWARD),
            "d": self._go_to_disagreement,
            "z": lambda: self._change(self._undo),
        }
        for key, action in actions.items():
            self.bind_key(key, action)

    def _step(self, frames: int) -> None:
        self._go_to(self._wanted + frames)

    def _go_to(self, index: int, remark: str = "") -> None:
        self._end_drag()
        self._wanted, self._remark, self._due = min(max(index, 0), self._reel.length - 1), remark, 0.0

    def _go_to_disagreement(self) -> None:
        _, disputed = self._filler.survey(self._reel.length)
        unlabelled = ~np.isin(np.arange(self._reel.length), list(self._labels.boxes))
        if disputed.any():
            self._go_to(_middle_of_longest_run(disputed), "The two directions disagree here.")
        elif unlabelled.any():
            self._go_to(_middle_of_longest_run(unlabelled), "No disagreement so far; this is the longest gap.")

    def _mark(self, box: Box | None) -> None:
        self.refresh()  # A key that was typed ahead is meant for the frame that was asked for.
        self._put(self._shown, box)

    def _accept(self, direction: int) -> None:
        """Only a box that is on the screen."""
        if self._wanted == self._index and (box := self._offered.get(direction)):
            self._put(self._shown, box)

    def _put(self, frame: Frame | None, box: Box | None) -> None:
        if box and min(box.width, box.height) < MIN_SIDE:
            self._go_to(self._wanted, f"A box needs {MIN_SIDE:g} pixels each way.")
        elif frame:
            self._change(lambda: self._labels.put(frame, box))

    def _undo(self) -> None:
        if (index := self._labels.undo()) is not None:
            self._go_to(index, "Undone.")

    def _change(self, change: Callable[[], None]) -> None:
        self._remark, self._due = "", 0.0
        try:
            change()
        except OSError as error:
            self._remark = f"NOT SAVED: {error}"
        else:
            self._filler.plan()

    def _show_wanted(self) -> None:
        self._shown = self._reel.frame(self._wanted)
        if self._wanted >= self._reel.length:  # The video is shorter than it said.
            self._wanted = self._reel.length - 1
            self._shown = self._reel.frame(self._wanted)
        self._index = self._wanted
        self.show(self._shown.image if self._shown else np.zeros_like(self._reel.first.image), self._shown)

    def _draw(self) -> None:
        labels = self._labels.boxes
        label = labels.get(self._index)
        self._offered = self._filler.suggestions(self._index)
        self._canvas.delete("box")
        for direction, box in self._offered.items():
            self._outline(box, *_SUGGESTIONS[direction], dash=(6, 4))
        if label and not math.isnan(label.x):
            self._outline(label, "", _LABEL_COLOUR, "nw")
        self._timeline.draw(self._index, labels, *self._filler.survey(self._reel.length))

        parts = [f"Frame {self._index} (0 to {self._reel.length - 1})"]
        if self._shown:
            parts.append(f"{(self._shown.stamp_ns - self._reel.first.stamp_ns) / SECOND:.2f} s")
            parts.append("not labelled" if not label else "labelled ABSENT" if math.isnan(label.x) else "labelled")
        else:
            parts.append("unreadable")
        parts.append(f"labels: {len(labels)}")
        parts += [f"frames to fill: {left}"] if (left := self._filler.frames_left) else []
        self.title(f"Label {self._source_name}, frame {self._index}{' (filling)' if left else ''}")
        self.say(f"{'  ·  '.join(parts)}\n{self._remark}")

    def _outline(self, box: Box, key: str, colour: str, corner: Any, **style: Any) -> None:
        x, y, width, height = box.rescaled(*self._zoom)
        self._canvas.create_rectangle(x, y, x + width, y + height, outline=colour, width=2, tags="box", **style)
        at = (x + 4, y + 2) if corner == "nw" else (x + width - 4, y + height - 2)
        self._canvas.create_text(*at, text=key, fill=colour, anchor=corner, tags="box")


def _middle_of_longest_run(flags: Array) -> int:
    start, end = max(runs_of(flags), key=np.ptp)
    return (start + end) // 2
