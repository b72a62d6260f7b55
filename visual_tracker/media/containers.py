"""Tells whether a video file has lost its end, from the lengths that its container declares.

Counting frames cannot: the count that OpenCV reports is too high for a trimmed clip, a variable frame rate,
or a sound track that runs on.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

_HEADER_BYTES = 16


def is_cut_short(path: Path) -> bool:
    """For MP4, QuickTime, AVI, Matroska and WebM. Other containers declare no length, and pass."""
    size = path.stat().st_size
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
        block_length: Callable[[bytes], int] = (
            _mp4_block if header[4:8] == b"ftyp" else _avi_block if header[:4] == b"RIFF" else _matroska_block
        )
        end = 0
        while end < size and (length := block_length(header)):
            end += length
            file.seek(min(end, size))
            header = file.read(_HEADER_BYTES)
    return end > size


# Each takes the start of a top-level block and gives its length, or 0 if it is no such block or does not say.


def _mp4_block(header: bytes) -> int:
    if header[4:8] not in (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide", b"uuid", b"sidx"):
        return 0
    length = int.from_bytes(header[:4], "big")
    return int.from_bytes(header[8:], "big") if length == 1 else length


def _avi_block(header: bytes) -> int:
    return 8 + int.from_bytes(header[4:8], "little") if header[:4] == b"RIFF" else 0


def _matroska_block(header: bytes) -> int:
    if header[:4] not in (b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67") or len(header) < 5:
        return 0
    digits = 9 - header[4].bit_length()  # leading zeros say how many bytes the length takes
    unknown = (1 << 7 * digits) - 1
    length = int.from_bytes(header[4 : 4 + digits], "big") & unknown
    return 0 if length == unknown else 4 + digits + length
