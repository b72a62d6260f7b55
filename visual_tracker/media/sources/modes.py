"""The size, rate and format to ask of a camera."""

from __future__ import annotations

from typing import NamedTuple

import cv2


class CaptureMode(NamedTuple):
    """What is empty or 0 is left to OpenCV, which asks for 640x480 at 30 Hz."""

    pixel_format: str = ""
    width: int = 0
    height: int = 0
    rate: float = 0.0

    def ask(self, capture: cv2.VideoCapture) -> str:
        """Returns what the camera gives instead, or nothing: a driver takes its nearest mode without a word."""
        fourcc = int.from_bytes(self.pixel_format.ljust(4).encode(), "little") if self.pixel_format else 0
        # In this order, because the format limits the sizes, and both limit the rates.
        wishes = {
            cv2.CAP_PROP_FOURCC: fourcc,
            cv2.CAP_PROP_FRAME_WIDTH: self.width,
            cv2.CAP_PROP_FRAME_HEIGHT: self.height,
            cv2.CAP_PROP_FPS: self.rate,
        }
        for key, value in wishes.items():
            if value:
                capture.set(key, value)
        code, *numbers = (round(capture.get(key)) for key in wishes)
        given = ((code % 2**32).to_bytes(4, "little").decode("latin-1").strip("\0 "), *numbers)
        asked = self._replace(rate=round(self.rate))
        pairs = zip(self._fields, given, asked, strict=True)
        return "; ".join(f"{name} {got}, not {wish}" for name, got, wish in pairs if wish and got != wish)
