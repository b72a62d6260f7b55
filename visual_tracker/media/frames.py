"""What every source of frames has in common."""

from __future__ import annotations

import abc
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from visual_tracker.vision.arrays import Image

MAX_SIDE = 8192
MAX_PIXELS = 8192 * 4320

Warn = Callable[[str], object]
SomeSource = TypeVar("SomeSource", bound="FrameSource")


class TruncatedError(ValueError):
    """A recording is cut short or damaged. It is raised after the last frame that could be read."""


@dataclass(frozen=True)
class Frame:
    image: Image
    stamp_ns: int
    """The header's stamp in a bag, the system clock for a camera, and otherwise the time since the first frame."""
    frame_id: str = ""
    index: int = 0
    """The place in the source, from 0. Frames that were skipped count."""
    camera_info: Any = None
    depth: Any = None
    """From a bag, where asked for: the messages nearest this frame's stamp, unless an earlier frame brought them."""


class FrameSource(abc.ABC):
    """A context manager that iterates frames. Iterating a recording again starts it again."""

    name: str
    """What to call it in a message; it holds no password."""
    frame_count: int | None = None
    """As far as it is known before reading. A video's is the container's estimate."""
    rate: float | None = None
    """Frames a second."""
    live = False
    """Frames come at their own pace, and those that nobody waits for are dropped."""
    files: Sequence[Path] = ()
    """What it reads, and so what must not be overwritten."""
    warn: Warn | None = None
    """Told of each bad frame, which is then skipped. Without it a bad frame raises ValueError."""

    @abc.abstractmethod
    def frames_from(self, start: int) -> Iterator[Frame]:
        """The frames whose index is `start` or more."""

    def __iter__(self) -> Iterator[Frame]:
        return self.frames_from(0)

    def close(self) -> None:  # noqa: B027 - most sources hold nothing open between iterations
        pass

    def __enter__(self: SomeSource) -> SomeSource:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _skip(self, which: str, cause: object) -> None:
        message = f"{self.name}: {which} is unreadable: {cause}"
        if self.warn is None:
            raise ValueError(message) from None
        self.warn(message)


def check_frame_size(width: int, height: int) -> None:
    if min(width, height) < 1:
        raise ValueError(f"the frame is empty: {width}x{height} pixels")
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise ValueError(f"a {width}x{height} frame is too large; the limit is {MAX_SIDE}x{MAX_PIXELS // MAX_SIDE}")


def numbered_files(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    """A folder's visible files with these endings, in the order that people count: 2 comes before 10."""

    def counting_order(path: Path) -> tuple[list[str | int], str]:
        parts = re.split(r"(\d+)", path.name.lower())
        return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name

    found = (path for path in folder.iterdir() if path.name.lower().endswith(tuple(suffixes)))
    return sorted((path for path in found if not path.name.startswith(".")), key=counting_order)
