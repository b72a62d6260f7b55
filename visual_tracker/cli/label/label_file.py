"""The user's labels. The file is replaced whole at every change, so that it is sound whenever the program dies."""

from __future__ import annotations

import collections
import os
import re
from pathlib import Path
from typing import NamedTuple

from visual_tracker.evaluation.truth.box_files import read_boxes
from visual_tracker.evaluation.truth.box_table import STAMP_TOLERANCE_NS
from visual_tracker.evaluation.truth.cells import read_text
from visual_tracker.media.frames import Frame
from visual_tracker.media.sources.reel import Reel
from visual_tracker.outputs import atomic_output
from visual_tracker.stamps import as_seconds
from visual_tracker.vision.boxes import Box

# Users keep these files: every later release must read them.
COLUMNS = ["frame", "stamp", "x", "y", "width", "height"]


class Label(NamedTuple):
    stamp_ns: int
    box: Box
    """NaN where the target is absent."""


class LabelFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._saved = self._content()
        self._labels = _read(path) if self._saved else {}
        self._history: list[tuple[int, Label | None]] = []

    @property
    def boxes(self) -> dict[int, Box]:
        """By frame, in order."""
        return {index: label.box for index, label in sorted(self._labels.items())}

    def check_fits(self, reel: Reel, name: str) -> None:
        for index in {min(self._labels), max(self._labels)} if self._labels else ():
            frame = reel.frame(index)
            if frame is None or abs(frame.stamp_ns - self._labels[index].stamp_ns) > STAMP_TOLERANCE_NS:
                raise ValueError(f"{self._path} is of another recording: {name} has no frame {index} with its stamp")

    def put(self, frame: Frame, box: Box | None) -> None:
        """None removes the frame's label. OSError leaves everything as it was."""
        before = self._labels.get(frame.index)
        if box or before:
            self._save(frame.index, box and Label(frame.stamp_ns, Box(*(round(side, 2) for side in box))))
            self._history.append((frame.index, before))

    def undo(self) -> int | None:
        """The frame whose label went back, if any."""
        if not self._history:
            return None
        self._save(*self._history[-1])
        return self._history.pop()[0]

    def _save(self, index: int, label: Label | None) -> None:
        if self._content() != self._saved:
            raise OSError(f"another program has changed {self._path}; start again to take that up")
        labels = {frame: each for frame, each in (self._labels | {index: label}).items() if each}
        rows = (
            f"{frame},{as_seconds(stamp)},{','.join(map(str, box))}" for frame, (stamp, box) in sorted(labels.items())
        )
        content = "\n".join([",".join(COLUMNS), *rows, ""]).encode()
        with atomic_output(self._path) as draft, draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        self._labels, self._saved = labels, content

    def _content(self) -> bytes:
        if self._path.exists() and not self._path.is_file():
            raise OSError(f"{self._path} is not a file")
        return read_text(self._path).encode() if self._path.exists() else b""


def _read(path: Path) -> dict[int, Label]:
    """A file with more in it than labels is refused, since saving would drop the rest."""
    text = read_text(path)
    words = collections.Counter(word for word in re.findall(r"\b[^\W\d]+\b|#", text.lower()) if word != "nan")
    if words != collections.Counter(COLUMNS):
        found = "".join(f", and this one has {word!r}" for word in list(words - collections.Counter(COLUMNS))[:1])
        raise ValueError(f"{path}: a label file has just {','.join(COLUMNS)}{found}; mend it, or choose another name")
    if not re.search(r"\d", text):
        return {}
    table = read_boxes(path)
    assert table.frames is not None
    assert table.frame_stamps_ns is not None
    rows = zip(table.frames.tolist(), table.frame_stamps_ns.tolist(), table.boxes.tolist(), strict=True)
    return {frame: Label(stamp_ns, Box(*box)) for frame, stamp_ns, box in rows}
