"""Attributes, such as occlusion: of single frames, as VOT, LaSOT and GOT-10k give them, or of whole sequences."""

from __future__ import annotations

import csv
import re
from pathlib import Path

import numpy as np

from visual_tracker.evaluation.truth.cells import read_text
from visual_tracker.vision.arrays import Array

ABSENCE_TAGS = ("absence", "full_occlusion", "out_of_view")
_FRAME_TAG_FILES = ("*.tag", "*.label", "full_occlusion.txt", "out_of_view.txt")
_NOT_FLAGS = ("cover",)  # GOT-10k's grades how much is visible.


def tag_files(folder: Path) -> list[Path]:
    return sorted(path for pattern in _FRAME_TAG_FILES for path in folder.glob(pattern))


def read_frame_tags(folder: Path, frame_count: int) -> dict[str, Array]:
    """For each tag, True in the frames that have it. VOT's files may stop after the last such frame."""
    tags = {}
    for path in tag_files(folder):
        if path.stem in _NOT_FLAGS or path.name.startswith("."):
            continue
        words = re.findall(r"[^\s,;]+", read_text(path))
        if set(words) - {"0", "1"} or "1" in words[frame_count:]:
            raise ValueError(f"{path} must hold a 0 or 1 for each of the {frame_count} frames")
        tags[path.stem.replace("-", "_")] = np.array((words + ["0"] * frame_count)[:frame_count]) == "1"
    return tags


def read_attributes(path: Path) -> dict[str, tuple[str, ...]]:
    """From a table with the columns `sequence` and `attributes`; the latter holds words with spaces between."""
    lines = read_text(path).splitlines(keepends=True)
    for number, line in enumerate(lines):
        for separator in ",;\t|":
            header = [cell.strip(' "\n').lower() for cell in line.split(separator)]
            if {"sequence", "attributes"} <= set(header):
                rows = csv.DictReader(
                    lines[number + 1 :], header, restval="", delimiter=separator, skipinitialspace=True
                )
                words = {row["sequence"].strip(): row["attributes"].replace(",", " ").split() for row in rows}
                return {sequence: tuple(attributes) for sequence, attributes in words.items() if attributes}
    raise ValueError(f"{path} needs a header with the columns 'sequence' and 'attributes'")
