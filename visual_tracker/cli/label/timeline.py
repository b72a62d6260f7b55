"""The strip under `label`'s picture. Pressing or dragging in it goes to a frame."""

from __future__ import annotations

import math
import tkinter as tk
from collections.abc import Callable, Mapping

from visual_tracker.evaluation.metrics import runs_of
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box

_HEIGHT = 28
_BAND = 10
"""Pixels at the bottom for what the tracker has done; the labels stand above."""


class Timeline(tk.Canvas):
    def __init__(self, window: tk.Tk, on_scrub: Callable[[float], None]) -> None:
        """`on_scrub` is told the share of the width."""
        super().__init__(window, height=_HEIGHT, bg="grey15", highlightthickness=0, cursor="sb_h_double_arrow")
        for event in ("<ButtonPress-1>", "<B1-Motion>"):
            self.bind(event, lambda event: on_scrub(event.x / self.winfo_width()))

    def draw(self, index: int, labels: Mapping[int, Box], filled: Array, disputed: Array) -> None:
        scale = self.winfo_width() / len(filled)

        def mark(start: int, end: int, top: int, bottom: int, colour: str, outline: str = "") -> None:
            self.create_rectangle(start * scale - 1, top, end * scale + 1, bottom, fill=colour, outline=outline)

        self.delete("all")
        for flags, colour in ((filled, "SteelBlue"), (disputed, "red")):
            for start, end in runs_of(flags):
                mark(start, end, _HEIGHT - _BAND, _HEIGHT, colour)
        for frame, box in labels.items():
            mark(frame, frame + 1, 0, _HEIGHT - _BAND, "grey60" if math.isnan(box.x) else "green2")
        mark(index, index + 1, 0, _HEIGHT - 1, "", outline="white")
