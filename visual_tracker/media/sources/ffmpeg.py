"""Settings of the FFmpeg inside OpenCV. Where OpenCV has no call for one, it needs ctypes."""

import ctypes
import mmap
import os
import re
from pathlib import Path

import cv2

_LOADED_LIBRARIES = Path("/proc/self/maps")
_STREAM_CODECS = (b"h264", b"hevc", b"mpeg4", b"vp8", b"vp9")
_FRAME_THREADS = 1 << 12
_QUICK_VP9 = {b"deadline": 1, b"quality": 1, b"cpu-used": 8, b"speed": 8}
"""libvpx's real-time mode. Each of the two options has two names, with a default each."""
_SEARCH_CHILDREN = 1


class _Codec(ctypes.Structure):
    """The start of FFmpeg's public AVCodec."""

    _fields_ = (("names", ctypes.c_char_p * 2), ("type_and_id", ctypes.c_int * 2), ("capabilities", ctypes.c_int))


class _Option(ctypes.Structure):
    """The start of FFmpeg's public AVOption."""

    _fields_ = (("texts", ctypes.c_char_p * 2), ("offset_and_type", ctypes.c_int * 2), ("default", ctypes.c_int64))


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
            if _make_writable(address + _Codec.capabilities.offset):
                _Codec.from_address(address).capabilities &= ~_FRAME_THREADS
    return []


def encode_vp9_quickly() -> None:
    """OpenCV passes no options to an encoder, and VP9's defaults are slower than a camera. This changes them."""
    for library in _loaded("avcodec"):
        for function in (library.avcodec_find_encoder_by_name, library.avcodec_alloc_context3, library.av_opt_find):
            function.restype = ctypes.c_void_p
        if encoder := library.avcodec_find_encoder_by_name(b"libvpx-vp9"):
            context = ctypes.c_void_p(library.avcodec_alloc_context3(ctypes.c_void_p(encoder)))
            for name, value in _QUICK_VP9.items():
                address = library.av_opt_find(context, name, None, 0, _SEARCH_CHILDREN)
                if address and _make_writable(address + _Option.default.offset):
                    _Option.from_address(address).default = value
            library.avcodec_free_context(ctypes.byref(context))


def _make_writable(address: int) -> bool:
    page = ctypes.c_void_p(address - address % mmap.PAGESIZE)
    return ctypes.CDLL(None).mprotect(page, ctypes.c_size_t(mmap.PAGESIZE), mmap.PROT_READ | mmap.PROT_WRITE) == 0


def _loaded(name: str) -> list[ctypes.CDLL]:
    maps = os.fsdecode(_LOADED_LIBRARIES.read_bytes()) if _LOADED_LIBRARIES.exists() else ""
    return [ctypes.CDLL(path) for path in set(re.findall(rf"/.*/lib{name}[^/\s]*$", maps, re.MULTILINE))]
