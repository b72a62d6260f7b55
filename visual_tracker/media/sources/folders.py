"""A folder of image files as footage."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import numpy as np

from visual_tracker.media.decoding import ImageDecoder
from visual_tracker.media.frames import Frame, FrameSource, numbered_files
from visual_tracker.stamps import DEFAULT_RATE, SECOND

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp")


def image_files(folder: Path) -> list[Path]:
    """In counting order, or in time order where they are named by decimal seconds."""
    files = numbered_files(folder, IMAGE_SUFFIXES)
    names = [match for file in files if (match := re.fullmatch(r"(.*?)(\d+)(?:\.(\d+))?(\D*)", file.stem))]
    if len(names) < len(files) or len({(name[1], name[4]) for name in names}) != 1:
        return files
    seconds, fractions = [int(name[2]) for name in names], [name[3] or "0" for name in names]
    times = [Decimal(f"{whole}.{fraction}") for whole, fraction in zip(seconds, fractions, strict=True)]
    if not _are_decimals(seconds, fractions, times):
        return files
    return [file for _, file in sorted(zip(times, files, strict=True))]


def _are_decimals(seconds: list[int], fractions: list[str], times: list[Decimal]) -> bool:
    """`7.05` and `7.5` are, but a driver that prints `sec.nanosec` writes 7.05 s as `7.50000000`."""
    digits = max(map(len, fractions))
    if digits > 9 or any(re.match("0.", fraction) for fraction in fractions):
        return True
    if any(re.search(".0$", fraction) for fraction in fractions) or len(times) < 3:
        return False
    counted = [whole + Decimal(fraction).scaleb(-digits) for whole, fraction in zip(seconds, fractions, strict=True)]
    return _unevenness(times) < _unevenness(counted)  # A camera's rate is steady.


def _unevenness(times: list[Decimal]) -> float:
    periods = np.diff(sorted(times)).astype(float)
    return float(periods.std() / (periods.mean() or 1))


class FolderSource(FrameSource):
    rate: float = DEFAULT_RATE

    def __init__(self, folder: Path, decoder: ImageDecoder) -> None:
        self.name = str(folder)
        self.files = image_files(folder)
        self.frame_count = len(self.files)
        self._decoder = decoder
        if not self.files:
            raise ValueError(f"{folder} holds no bag and no images ({', '.join(IMAGE_SUFFIXES)})")

    def frames_from(self, start: int) -> Iterator[Frame]:
        for index, file in enumerate(self.files[start:], start):
            try:
                image = self._decoder.decode_file(file.read_bytes())
            except (ValueError, OSError) as error:
                self._skip(file.name, error)
            else:
                yield Frame(image, round(index * SECOND / self.rate), index=index)
