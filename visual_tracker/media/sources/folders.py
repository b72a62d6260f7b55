"""A folder of image files as footage."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from visual_tracker.media.decoding import ImageDecoder
from visual_tracker.media.frames import Frame, FrameSource, numbered_files
from visual_tracker.stamps import DEFAULT_RATE, SECOND

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp")


def image_files(folder: Path) -> list[Path]:
    return numbered_files(folder, IMAGE_SUFFIXES)


class FolderSource(FrameSource):
    rate = DEFAULT_RATE

    def __init__(self, folder: Path, decoder: ImageDecoder) -> None:
        self.name = str(folder)
        self.files = image_files(folder)
        self.frame_count = len(self.files)
        self._decoder = decoder
        if not self.files:
            raise ValueError(f"{folder} holds no bag and no images ({', '.join(IMAGE_SUFFIXES)})")

    def __iter__(self) -> Iterator[Frame]:
        for index, file in enumerate(self.files):
            try:
                image = self._decoder.decode_file(file.read_bytes())
            except (ValueError, OSError) as error:
                self._skip(file.name, error)
            else:
                yield Frame(image, round(index * SECOND / DEFAULT_RATE), index=index)
