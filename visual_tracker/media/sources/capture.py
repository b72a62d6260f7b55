"""Video files, cameras and streams, read through OpenCV."""

from __future__ import annotations

import contextlib
import itertools
import logging
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import cv2

from visual_tracker.media.frames import Frame, FrameSource, TruncatedError, check_frame_size
from visual_tracker.media.sources.containers import is_cut_short
from visual_tracker.media.sources.ffmpeg import one_frame_at_a_time, silence_native_logs
from visual_tracker.media.sources.modes import CaptureMode
from visual_tracker.media.urls import is_url, without_secrets
from visual_tracker.stamps import DEFAULT_RATE, SECOND

RECONNECT_PAUSE = 0.5
"""Seconds."""
STREAM_TIMEOUT_MS = 5000
_TEXT_AS_VIDEO = int.from_bytes(b"ansi", "little")
"""FFmpeg plays a .txt file as pictures of a terminal."""
_READS_PAST_DAMAGE = 100
"""OpenCV reports a damaged frame just as it does the end of a file; only reading on tells them apart."""
_SEEK_MARGINS = (1, 30, 300)
"""Frames."""


class VideoSource(FrameSource):
    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self.files = [path]
        self._path = path
        self._indices: dict[int, int] = {}
        """By stamp, of the frames read so far that carry a time of their own."""
        with self._opened() as capture:
            self.frame_count = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None
            self.rate = _rate(capture)

    def frames_from(self, start: int) -> Iterator[Frame]:
        period = SECOND / (self.rate or DEFAULT_RATE)
        failures, stamp = 0, -period
        with self._opened_before(start) as (capture, index):
            turn = _take_over_rotation(capture)
            if index:
                stamp = _shown_at(capture)
            while failures < _READS_PAST_DAMAGE:
                if not capture.grab():
                    failures += 1
                    continue
                if failures and is_cut_short(self._path):
                    break
                if failures and index + failures > start:
                    self._skip(f"frame {index}", "the video is damaged there")
                index, failures = index + failures, 0
                if (shown_at := _shown_at(capture)) > stamp:
                    stamp, self._indices[round(shown_at)] = shown_at, index
                else:
                    stamp += period
                if index >= start:
                    image = capture.retrieve()[1]
                    yield Frame(image if turn is None else cv2.rotate(image, turn), round(stamp), index=index)
                index += 1
        self.frame_count = index
        if is_cut_short(self._path):
            raise TruncatedError(f"{self.name} is cut short after {index} frames")

    @contextlib.contextmanager
    def _opened_before(self, start: int) -> Iterator[tuple[cv2.VideoCapture, int]]:
        """With the index of its next frame, which is `start` at most.

        OpenCV seeks by the mean frame rate, and often misses. So a seek counts only if it lands on a known frame.
        """
        earlier = [stamp for stamp, index in self._indices.items() if index < start]
        for margin in (margin for margin in _SEEK_MARGINS if margin < len(earlier)):
            with self._opened() as capture:
                capture.set(cv2.CAP_PROP_POS_MSEC, earlier[-margin] / 1e6)
                landed = self._indices.get(round(_shown_at(capture))) if capture.grab() else None
                if landed and landed < start:
                    yield capture, landed + 1
                    return
        with self._opened() as capture:
            yield capture, 0

    @contextlib.contextmanager
    def _opened(self) -> Iterator[cv2.VideoCapture]:
        silence_native_logs()
        capture = cv2.VideoCapture(str(self._path.absolute()), cv2.CAP_FFMPEG)
        try:
            if not capture.isOpened() and is_cut_short(self._path):
                raise TruncatedError(f"{self.name} is cut short, and its index went with its end: no frame can be read")
            if not capture.isOpened() or capture.get(cv2.CAP_PROP_FOURCC) == _TEXT_AS_VIDEO:
                raise ValueError(f"{self.name} is not a video that OpenCV can read, or its recording was cut short")
            check_frame_size(int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))
            yield capture
        finally:
            capture.release()


class LiveSource(FrameSource):
    """A camera or a stream. A thread reads all the time, so that a slow consumer gets the newest frame, not a queue's.

    It reconnects until it is closed, which any thread may do.
    """

    live = True

    def __init__(self, address: int | str, mode: CaptureMode | None = None) -> None:
        self.name = f"camera {address}" if isinstance(address, int) else without_secrets(address)
        self.unmet = ""
        """Where the camera does not give the `mode`."""
        self._address, self._mode = address, mode or CaptureMode()
        self._newest: Frame | None = None
        self._closed = False
        self._changed = threading.Condition()
        capture = self._connect()
        if not capture.isOpened():
            hint = (
                "the address, the login and the network" if is_url(str(address)) else "that it is plugged in and free"
            )
            raise OSError(f"cannot open {self.name}; check {hint}")
        self.rate = _rate(capture)
        self._reader = threading.Thread(target=self._read_until_closed, args=(capture,), daemon=True)
        self._reader.start()

    def frames_from(self, start: int) -> Iterator[Frame]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._newest or self._closed)
                frame, self._newest = self._newest, None
            if frame is None or self._closed:
                return
            if frame.index < start:
                continue
            try:
                check_frame_size(*frame.image.shape[1::-1])
            except ValueError as error:
                self._skip(f"frame {frame.index}", error)
            else:
                yield frame

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._reader.join(0.3)  # a stalled stream holds the thread until its time-out

    def _connect(self) -> cv2.VideoCapture:
        silence_native_logs()
        if isinstance(self._address, int) or not is_url(self._address):
            capture = cv2.VideoCapture(self._address, cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY)
            self.unmet = self._mode.ask(capture)
            return capture
        timeouts = [
            cv2.CAP_PROP_OPEN_TIMEOUT_MSEC,
            STREAM_TIMEOUT_MS,
            cv2.CAP_PROP_READ_TIMEOUT_MSEC,
            STREAM_TIMEOUT_MS,
        ]
        return cv2.VideoCapture(self._address, cv2.CAP_FFMPEG, timeouts + one_frame_at_a_time())

    def _read_until_closed(self, capture: cv2.VideoCapture) -> None:
        indices = itertools.count()
        connected = True
        while not self._closed:
            grabbed, stamp = capture.grab(), time.time_ns()
            found, image = capture.retrieve() if grabbed else (False, None)
            if found != connected:
                connected = found
                report = self.warn or logging.getLogger(__name__).warning
                report(f"{self.name} is back" if found else f"{self.name} stopped sending; reconnecting")
            if found and image is not None:
                with self._changed:
                    self._newest = Frame(image, stamp, index=next(indices))
                    self._changed.notify_all()
                continue
            capture.release()
            with self._changed:
                self._changed.wait_for(lambda: self._closed, RECONNECT_PAUSE)
            if not self._closed:
                capture = self._connect()
        capture.release()


def _take_over_rotation(capture: cv2.VideoCapture) -> int | None:
    """The cv2.rotate code that sets a phone's video upright. Only some releases do that by themselves."""
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 0)
    clockwise = round(capture.get(cv2.CAP_PROP_ORIENTATION_META))
    if cv2.getVersionString().startswith("4.6."):  # It has the sign wrong.
        clockwise = -clockwise
    return {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}.get(clockwise % 360)


def _shown_at(capture: cv2.VideoCapture) -> float:
    """Nanoseconds; zero for a frame that carries no time."""
    return capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6


def _rate(capture: cv2.VideoCapture) -> float | None:
    rate = capture.get(cv2.CAP_PROP_FPS)
    return rate if 0 < rate < 1000 else None  # a stream with no rate reports its clock's
