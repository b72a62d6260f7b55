"""Tells whether a video file has lost its end, from the lengths that its container declares.

No library that rosdep offers can: OpenCV ends a cut file as it does a whole one, and its count of frames is too high
for a trimmed clip, a variable frame rate, or a sound track that runs on.
"""

from __future__ import annotations

from pathlib import Path

_HEADER_BYTES = 16
_TRANSPORT_PACKET = 188
"""Bytes in each packet of an MPEG transport stream. The first is always a G."""


def is_cut_short(path: Path) -> bool:
    """For MP4, QuickTime, AVI, Matroska, WebM and MPEG streams. Other files declare no length, and pass."""
    size = path.stat().st_size
    with path.open("rb") as file:
        if file.read(4 * _TRANSPORT_PACKET)[::_TRANSPORT_PACKET] == b"GGGG":
            return size % _TRANSPORT_PACKET != 0
        file.seek(0)
        header = file.read(_HEADER_BYTES)
        readers = (_avi_block, _matroska_block, _mp4_block, _mpeg_block)
        block_length = next((reader for reader in readers if reader(header)), _mp4_block)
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


def _mpeg_block(header: bytes) -> int:
    if header[:3] != b"\0\0\1" or len(header) < 6 or header[3] < 0xBA:
        return 0
    if header[3] > 0xBA:
        return 6 + int.from_bytes(header[4:6], "big")
    is_mpeg2 = header[4] >> 6 == 1  # its pack header is longer, and may be padded
    return 14 + int.from_bytes(header[13:14], "big") % 8 if is_mpeg2 else 12
