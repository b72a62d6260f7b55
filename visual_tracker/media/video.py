"""Writes frames to a video file."""

from __future__ import annotations

from pathlib import Path

import cv2

from visual_tracker.media.sources.containers import is_cut_short
from visual_tracker.media.sources.ffmpeg import encode_vp9_quickly, silence_native_logs
from visual_tracker.stamps import DEFAULT_RATE
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.patches import in_colour

_CODECS = {
    ".mp4": ("avc1", "vp09", "mp4v"),
    ".webm": ("VP80",),
    ".mov": ("avc1", "mp4v"),
    ".mkv": ("mp4v",),
    ".avi": ("MJPG",),
}
"""The first that OpenCV has is used. Browsers play H.264, which pip's OpenCV cannot write, and VP8 and VP9."""


class VideoWriter:
    """A context manager. The first frame sets the size. Give it a path from `outputs.atomic_output`."""

    def __init__(self, path: Path | str, rate: float | None = None) -> None:
        self._path = Path(path).absolute()
        if self._path.suffix.lower() not in _CODECS:
            raise ValueError(f"a video's name must end in {', '.join(_CODECS)}; got {self._path.name}")
        self._codecs = _CODECS[self._path.suffix.lower()]
        self._rate = min(max(round(rate or DEFAULT_RATE, 2), 1.0), 600.0)  # MPEG-4's time base has 16 bits
        self._writer: cv2.VideoWriter | None = None
        self._size = (0, 0)
        self._frames = 0

    def write(self, image: Image) -> None:
        if self._writer is None:
            self._size = (image.shape[1] + image.shape[1] % 2, image.shape[0] + image.shape[0] % 2)  # codecs want even
            silence_native_logs()
            encode_vp9_quickly()
            self._writer = cv2.VideoWriter()
            for code in (int.from_bytes(codec.encode(), "little") for codec in self._codecs):
                if self._writer.open(str(self._path), cv2.CAP_FFMPEG, code, self._rate, self._size):
                    break
        if not self._writer.isOpened():
            raise OSError(f"OpenCV cannot write {self._path.name} at {self._size[0]}x{self._size[1]}")
        if image.shape[1::-1] != self._size:
            image = cv2.resize(image, self._size)
        self._writer.write(in_colour(image))
        self._frames += 1

    def close(self) -> None:
        writer, self._writer = self._writer, None
        if writer is None or not writer.isOpened():
            return
        writer.release()
        # OpenCV does not report a write that failed.
        declared = cv2.VideoCapture(str(self._path), cv2.CAP_FFMPEG).get(cv2.CAP_PROP_FRAME_COUNT)
        if declared < self._frames or is_cut_short(self._path):
            raise OSError(f"{self._path.name} could not be written in full; is the disk full?")

    def __enter__(self) -> VideoWriter:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
