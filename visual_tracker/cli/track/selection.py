"""`track --select`: the box is dragged in a window."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from visual_tracker.media.frames import Frame
from visual_tracker.media.window import SelectionWindow
from visual_tracker.vision.boxes import Box


def dragged_box(first: Frame, later: Iterator[Frame] | None) -> tuple[Frame, Box]:
    """The box and the frame that it was drawn on. A camera's `later` frames are shown as they come."""
    chosen: list[tuple[Frame, Box]] = []
    window = SelectionWindow(
        "Select target",
        "Drag: choose the target     Esc: cancel     Q: quit",
        lambda box, frame, _: chosen.append((frame, Box(*(round(side, 1) for side in box)))),
    )
    with contextlib.closing(window):
        window.show(first.image, first)
        while not chosen:
            if window.is_closed:
                raise ValueError("the window was closed before a box was dragged")
            if later and not window.held and (frame := next(later, None)):
                window.show(frame.image, frame)
            window.attend(idle=True)
    return chosen[0]
