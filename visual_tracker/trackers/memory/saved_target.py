"""A saved target: pictures with boxes, which any tracker can learn from.

Format 1 is a ZIP archive of JPEG files and `target.json`:

    {"format": 1, "partial": false, "pictures": [{"file": "0.jpg", "box": [x, y, width, height]}]}
"""

from __future__ import annotations

import io
import json
import os
import zipfile
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import PIL.Image

from visual_tracker.outputs import atomic_output
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box, as_box

FORMAT = 1
INDEX = "target.json"
ZIP_SIGNATURE = b"PK\x03\x04"
MAX_BYTES, MAX_PICTURES, MAX_SIDE = 8_000_000, 32, 1024
JPEG_QUALITY = 92


class Picture(NamedTuple):
    image: Image
    box: Box
    """Whatever lies outside it is not the target."""


class StoredPicture(NamedTuple):
    """It stays compressed, which keeps a tracker small and lets it be saved again without loss."""

    jpeg: bytes
    box: Box

    @classmethod
    def of(cls, picture: Picture) -> StoredPicture:
        _, jpeg = cv2.imencode(".jpg", picture.image, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
        return cls(jpeg.tobytes(), picture.box)

    def opened(self) -> Picture:
        with PIL.Image.open(io.BytesIO(self.jpeg), formats=["JPEG"]) as jpeg:
            if max(jpeg.size) > MAX_SIDE:
                raise ValueError(f"a picture is too large; the limit is {MAX_SIDE} pixels a side")
            if not self.box.visible_fraction(*jpeg.size) > 0.5:
                raise ValueError(f"the box {tuple(self.box)} lies outside its picture")
            return Picture(cv2.cvtColor(np.asarray(jpeg.convert("RGB")), cv2.COLOR_RGB2BGR), self.box)


class SavedTarget(NamedTuple):
    pictures: tuple[StoredPicture, ...]
    """The first is the one that was chosen."""
    partial: bool = False
    """The frame's top or bottom cut the target when it was chosen, so a box around it is not its whole height."""


def write_target(path: Path | str, target: SavedTarget) -> None:
    """The file is whole or as it was, even if the power fails."""
    entries = [{"file": f"{number}.jpg", "box": list(each.box)} for number, each in enumerate(target.pictures)]
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(INDEX, json.dumps({"format": FORMAT, "partial": target.partial, "pictures": entries}))
        for number, picture in enumerate(target.pictures):
            archive.writestr(f"{number}.jpg", picture.jpeg)
    with atomic_output(path) as draft, draft.open("wb") as file:
        file.write(content.getvalue())
        file.flush()
        os.fsync(file.fileno())


def read_target(path: Path | str) -> SavedTarget:
    """ValueError names the file and what is wrong with it."""
    content = read_limited(Path(path), MAX_BYTES)
    try:
        if not content.startswith(ZIP_SIGNATURE):
            raise ValueError("it is not a saved target" if content else "it is empty")
        return _unpacked(content)
    except ValueError as error:
        raise ValueError(f"cannot load {path}: {error}") from None
    except (KeyError, TypeError) as error:
        raise ValueError(f"cannot load {path}: its {INDEX} does not describe a saved target ({error})") from None
    except Exception as error:  # zipfile and its decompressors each fail in their own way
        raise ValueError(f"cannot load {path}: it is cut short or damaged ({error})") from None


def read_limited(path: Path, max_bytes: int) -> bytes:
    """A pipe or a device, which might never end, is refused too."""
    try:
        if not path.is_file():
            raise ValueError(f"cannot load {path}: {'it is not a file' if path.exists() else 'there is no such file'}")
        if path.stat().st_size > max_bytes:
            raise ValueError(f"cannot load {path}: it is too large; the limit is {max_bytes // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise ValueError(f"cannot load {path}: {error.strerror}") from None


def _unpacked(content: bytes) -> SavedTarget:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if INDEX not in archive.namelist():
            raise ValueError(f"it is not a saved target: it has no {INDEX}")
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise ValueError(f"it is too large once unpacked; the limit is {MAX_BYTES // 10**6} MB")
        index = json.loads(archive.read(INDEX))
        if index["format"] > FORMAT:
            raise ValueError(f"it has format {index['format']}, and this release reads {FORMAT}; upgrade to open it")
        if not 1 <= len(index["pictures"]) <= MAX_PICTURES:
            raise ValueError(f"it must have 1 to {MAX_PICTURES} pictures; it has {len(index['pictures'])}")
        pictures = tuple(StoredPicture(archive.read(each["file"]), as_box(each["box"])) for each in index["pictures"])
    for picture in pictures:
        picture.opened()  # A bad one is refused now, while the present target can still stay.
    return SavedTarget(pictures, bool(index["partial"]))
