"""Settings of the FFmpeg inside OpenCV. Ubuntu's OpenCV 4.5 and 4.6 have no call for them, so those need ctypes."""

import ctypes
import mmap
import os
import re
from pathlib import Path

import cv2

_LOADED_LIBRARIES = Path("/proc/self/maps")
_STREAM_CODECS = (b"h264", b"hevc", b"mpeg4", b"vp8", b"vp9")
_FRAME_THREADS = 1 << 12


class _Codec(ctypes.Structure):
    """The start of FFmpeg's public AVCodec."""

    _fields_ = (("names", ctypes.c_char_p * 2), ("type_and_id", ctypes.c_int * 2), ("capabilities", ctypes.c_int))


def silence_native_logs() -> None:
    """OpenCV and FFmpeg both quote a stream's address, password and all. Its threads may log at any later time."""
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # newer releases moved it
    os.environ.pop("OPENCV_FFMPEG_DEBUG", None)
    os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"  # AV_LOG_QUIET
    for library in _loaded("avutil"):  # OpenCV 4.5 does not know that variable, and others read it only once.
        library.av_log_set_callback(None)


def one_frame_at_a_time() -> list[int]:
    """Parameters for a stream's VideoCapture. A decoder holds a frame back for each thread that has one to itself."""
    if hasattr(cv2, "CAP_PROP_N_THREADS"):
        return [cv2.CAP_PROP_N_THREADS, 1]
    # Before 4.7 OpenCV always asks for a thread for each core. Without this capability they share each frame instead.
    for library in _loaded("avcodec"):
        library.avcodec_find_decoder_by_name.restype = ctypes.c_void_p
        for address in filter(None, map(library.avcodec_find_decoder_by_name, _STREAM_CODECS)):
            field = address + _Codec.capabilities.offset
            page = ctypes.c_void_p(field - field % mmap.PAGESIZE)
            if ctypes.CDLL(None).mprotect(page, ctypes.c_size_t(mmap.PAGESIZE), mmap.PROT_READ | mmap.PROT_WRITE) == 0:
                _Codec.from_address(address).capabilities &= ~_FRAME_THREADS
    return []


def _loaded(name: str) -> list[ctypes.CDLL]:
    maps = os.fsdecode(_LOADED_LIBRARIES.read_bytes()) if _LOADED_LIBRARIES.exists() else ""
    return [ctypes.CDLL(path) for path in set(re.findall(rf"/.*/lib{name}[^/\s]*$", maps, re.MULTILINE))]
