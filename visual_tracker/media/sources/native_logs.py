"""Turns off what OpenCV and FFmpeg print by themselves. Both quote a stream's address, password and all."""

import ctypes
import os
import re
from pathlib import Path

import cv2

_LOADED_LIBRARIES = Path("/proc/self/maps")


def silence_native_logs() -> None:
    """For the rest of the process, since a stream's threads may log at any time."""
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # newer releases moved it
    os.environ.pop("OPENCV_FFMPEG_DEBUG", None)
    os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"  # AV_LOG_QUIET
    # Ubuntu 22.04's OpenCV does not know that variable, and has no call for it: FFmpeg would print an HLS password.
    if _LOADED_LIBRARIES.exists():
        for library in set(re.findall(rb"/.*/libavutil[^/\s]*$", _LOADED_LIBRARIES.read_bytes(), re.MULTILINE)):
            ctypes.CDLL(os.fsdecode(library)).av_log_set_callback(None)
