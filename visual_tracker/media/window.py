"""A window in which to drag a box on a picture. It is Tk's, because pip's OpenCV has no windows."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import cv2

from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box

try:
    import tkinter as tk
except ImportError:
    raise OSError("a window needs Python's tkinter: sudo apt install python3-tk") from None

HOLD = 1.5
"""Seconds for which a drag stills the picture; the tracker refuses a frame more than two seconds old."""

_MIN_DRAG = 4
"""Screen pixels; a shorter drag is a slip of the hand, which must not replace the target."""
_WIDTH, _HEIGHT = 640, 360
"""Of the empty window."""
_SCREEN_SHARE = 0.8
_SHIFT = 0x1
_IDLE_PAUSE = 0.01
"""Seconds."""


class SelectionWindow(tk.Tk):
    """Calls `on_select(box, stamp, add)` with a box in the frame's own pixels and the stamp that came with it."""

    def __init__(self, title: str, keys: str, on_select: Callable[[Box, Any, bool], None], width: int = _WIDTH) -> None:
        """`keys` is the help at the bottom. A frame narrower than `width` is enlarged."""
        try:
            super().__init__()
        except tk.TclError as error:
            raise OSError(f"cannot open a window ({error}); run this on a computer with a screen") from None
        self.is_closed = False
        self.title(title)
        self.resizable(False, False)
        self._on_select = on_select
        self._least_width = width
        self._failure: BaseException | None = None
        self._stamp: Any = None
        self._zoom = (1.0, 1.0)
        self._anchor: tuple[int, int] | None = None
        self._pressed_at = 0.0

        self._picture = tk.PhotoImage()
        self._canvas = tk.Canvas(self, width=_WIDTH, height=_HEIGHT, bg="black", highlightthickness=0, cursor="cross")
        self._notice = self._canvas.create_text(_WIDTH / 2, _HEIGHT / 2, fill="white", width=_WIDTH)
        self._canvas.create_image(0, 0, image=self._picture, anchor="nw")
        self._canvas.pack(anchor="nw")
        self._status = tk.Label(self, anchor="w", justify="left", wraplength=_WIDTH)
        self._status.pack(fill="x", padx=4)
        tk.Label(self, text=keys, anchor="w", justify="left", foreground="grey30").pack(fill="x", padx=4)

        self._canvas.bind("<ButtonPress-1>", self._press)
        self._canvas.bind("<B1-Motion>", self._drag)
        self._canvas.bind("<ButtonRelease-1>", self._release)
        self.bind_key("Escape", self._end_drag)
        self.bind_key("q", self._ask_to_close)
        self.protocol("WM_DELETE_WINDOW", self._ask_to_close)

    @property
    def held(self) -> bool:
        """Whether the picture should stay as it is, for a drag."""
        return self._anchor is not None and time.monotonic() - self._pressed_at < HOLD

    def bind_key(self, key: str, action: Callable[[], object]) -> None:
        """A letter works with Caps Lock too."""
        for name in (key, key.upper()) if len(key) == 1 else (key,):
            self.bind(f"<{name}>", lambda _: action())

    def attend(self, idle: bool = False) -> None:
        """Handle the mouse and the keys, and raise what their handlers raised. Tk would swallow even a Ctrl-C."""
        if idle:
            time.sleep(_IDLE_PAUSE)
        self.update()
        if self._failure:
            raise self._failure

    def report_callback_exception(self, _: object, error: BaseException, __: object) -> None:
        self._failure = error

    def close(self) -> None:
        self.destroy()

    def show(self, image: Image, stamp: Any) -> None:
        height, width = image.shape[:2]
        fitting = _SCREEN_SHARE * min(self.winfo_screenwidth() / width, self.winfo_screenheight() / height)
        scale = min(max(self._least_width / width, 1.0), fitting)
        size = max(round(width * scale), 1), max(round(height * scale), 1)
        shown = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        self._picture.configure(data=cv2.imencode(".pnm", shown)[1].tobytes(), width=size[0], height=size[1])
        self._canvas.configure(width=size[0], height=size[1])
        self._stamp, self._zoom = stamp, (size[0] / width, size[1] / height)
        self.update_idletasks()

    def say(self, text: str) -> None:
        self._status.configure(text=text)

    def say_while_empty(self, text: str) -> None:
        """The first picture covers this."""
        self._canvas.itemconfigure(self._notice, text=text)

    def _ask_to_close(self) -> None:
        self.is_closed = True

    def _press(self, event: Any) -> None:
        if self._stamp is not None:
            self._anchor, self._pressed_at = (event.x, event.y), time.monotonic()

    def _drag(self, event: Any) -> None:
        if self._anchor:
            self._canvas.delete("outline")
            self._canvas.create_rectangle(*self._anchor, event.x, event.y, outline="cyan", width=2, tags="outline")

    def _release(self, event: Any) -> None:
        if not self._anchor:
            return
        (x, y), shown = self._anchor, (self._picture.width(), self._picture.height())
        self._end_drag()
        box = Box.between(x, y, event.x, event.y).clipped(*shown)
        if min(box.width, box.height) >= _MIN_DRAG:
            box = box.rescaled(1 / self._zoom[0], 1 / self._zoom[1])
            self._on_select(box, self._stamp, bool(event.state & _SHIFT))

    def _end_drag(self) -> None:
        self._anchor = None
        self._canvas.delete("outline")
