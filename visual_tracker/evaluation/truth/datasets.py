"""Finds annotated sequences: the public benchmarks' folders, and videos or bags with their ground truth."""

from __future__ import annotations

import collections
import contextlib
import dataclasses
import fnmatch
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from visual_tracker.evaluation.truth import uav123
from visual_tracker.evaluation.truth.box_topics import read_table
from visual_tracker.evaluation.truth.tags import tag_files
from visual_tracker.media.bags.reader import BAG_SUFFIXES, is_bag
from visual_tracker.media.sources.folders import image_files
from visual_tracker.trackers.settings import unknown_name

TABLE_SUFFIXES = (".txt", ".csv", ".tsv", ".xml")
_VIDEO_SUFFIXES = (
    *(".mp4", ".avi", ".mkv", ".mov", ".mpg", ".mpeg", ".webm", ".m4v", ".ts", ".mts", ".m2ts"),
    *(".wmv", ".flv", ".ogv", ".3gp", ".mxf", ".h264", ".h265", ".hevc", ".mjpeg", ".mjpg", ".y4m"),
)
_IMAGE_FOLDERS = ("img", "img1", "color")
_TRUTH_NAME = re.compile(
    r"(?:ground_?truth(?:_rect)?|gt)(?:\.(\d+))?\.(?:txt|csv|tsv|xml)|annotations\.xml", re.IGNORECASE
)


@dataclass(frozen=True)
class Recording:
    """Where a sequence is. Nothing is opened until it is scored, so a broken one fails alone."""

    name: str
    source: Path
    truth_file: Path | None = None
    truth_topic: str | None = None
    image_topic: str | None = None
    intensity_range: str | None = None
    attributes: tuple[str, ...] = ()

    @property
    def files(self) -> list[Path]:
        """The files and folders that are read, and so must not be overwritten."""
        return [
            self.source,
            self.source.with_name("seqinfo.ini"),
            *([self.truth_file, *tag_files(self.truth_file.parent)] if self.truth_file else []),
        ]


def find_recordings(paths: Sequence[Path]) -> list[Recording]:
    """The sequences in and below the paths, under distinct names. One with no ground truth file is listed too."""
    found: list[Recording] = []
    for path in paths:
        if not path.exists():
            raise ValueError(f"{path} does not exist")
        path = Path(os.path.abspath(path))  # Unlike resolve(), this keeps the names of links.
        here = list(_search(path, set()))
        if not here and path.is_dir() and not image_files(path):
            raise ValueError(f"{path} holds no videos, bags or folders of images")
        found += [_given(recording, path) for recording in here or [_with_truth_beside(path)]]
    found = list(dict.fromkeys(found))
    uses = collections.Counter(recording.name for recording in found)
    shared = os.path.commonpath([recording.source for recording in found])
    return [
        dataclasses.replace(recording, name=_long_name(recording, shared)) if uses[recording.name] > 1 else recording
        for recording in found
    ]


def unpaired_truth(paths: Sequence[Path], recordings: Sequence[Recording]) -> Iterator[Path]:
    """Files of boxes that belong to no recording, in the given folders and where recordings lie side by side."""
    folders = {Path(os.path.abspath(path)) for path in paths if path.is_dir()}
    folders |= {each.source.parent for each in recordings if folders & set(each.source.parents)}
    paired = [each.truth_file for each in recordings if each.truth_file]
    folders -= {truth.parent for truth in paired if _TRUTH_NAME.fullmatch(truth.name)}
    names = {each.source.stem for each in recordings} | {truth.stem for truth in paired}
    for file in sorted(file for folder in folders for file in folder.glob("[!.]*")):
        if file.suffix.lower() in TABLE_SUFFIXES and file.stem not in names and file.is_file():
            with contextlib.suppress(ValueError, OSError):  # It is some other table.
                if read_table(file).states is None:  # One with states is a tracker's result.
                    yield file


def select(recordings: Sequence[Recording], only: Sequence[str], skip: Sequence[str] = ()) -> list[Recording]:
    """By names or patterns such as `Jogging*`. No `only` means all; one that matches nothing is refused."""
    names = [recording.name for recording in recordings]

    def matching(patterns: Sequence[str]) -> set[str]:
        chosen: set[str] = set()
        for pattern in patterns:
            matches = [pattern] if pattern in names else fnmatch.filter(names, pattern)
            if not matches:
                raise ValueError(unknown_name("sequence", pattern, names))
            chosen.update(matches)
        return chosen

    wanted = (matching(only) if only else set(names)) - matching(skip)
    if not wanted:
        raise ValueError("every sequence is skipped")
    return [recording for recording in recordings if recording.name in wanted]


def _search(path: Path, seen: set[Path]) -> Iterator[Recording]:
    if path.is_file() or path.resolve() in seen:
        return
    seen.add(path.resolve())
    try:
        entries = sorted(entry for entry in path.iterdir() if not entry.name.startswith("."))
    except OSError:
        yield Recording(path.name, path)  # Opening it will report the cause.
        return
    if pairs := list(uav123.sequences(path)):
        yield from (Recording(truth.stem, images, truth) for images, truth in pairs)
        return
    truths = _truths_in(path)
    if _is_bag_folder(path):
        sources = [path]
    else:
        sources = [entry for entry in entries if entry.name in _IMAGE_FOLDERS][:1] or [
            entry for entry in entries if entry.name.lower().endswith(_VIDEO_SUFFIXES + BAG_SUFFIXES)
        ]
    if truths and len(sources) <= 1:
        sources += [entry for entry in entries if entry.is_dir() and _is_bag_folder(entry)]
        sources += [path / "images"] if (path / "images").is_dir() and not image_files(path) else []  # CVAT's export
        yield from _targets(path.name, sources[0] if sources else path, truths)
    elif sources and sources[0].name in _IMAGE_FOLDERS:
        yield Recording(path.name, sources[0])
    else:
        yield from map(_with_truth_beside, sources)
        if not sources and (beside := _with_truth_beside(path)).truth_file and image_files(path):
            yield beside
        for entry in entries:
            if entry not in sources:
                yield from _search(entry, seen)


def _targets(name: str, source: Path, truths: list[Path]) -> Iterator[Recording]:
    """OTB numbers the files of a clip with two targets, and leaves Human4's first empty."""
    truths = [truth for truth in truths if truth.exists() and truth.stat().st_size > len("\r\n")] or truths[:1]
    for truth in truths:
        match = _TRUTH_NAME.fullmatch(truth.name)
        target = match[1] if match and match[1] else truth.name
        yield Recording(f"{name}-{target}" if len(truths) > 1 else name, source, truth)


def _with_truth_beside(source: Path) -> Recording:
    """`run.csv` for `run.mp4`, or for the folder `run`."""
    name = source.name if source.is_dir() else Path(source.name.removesuffix(".zstd")).stem
    for suffix in TABLE_SUFFIXES:
        if source.with_name(name + suffix).is_file():
            return Recording(name, source, source.with_name(name + suffix))
    return Recording(name, source)


def _given(recording: Recording, path: Path) -> Recording:
    """A path such as `Car4/video.mp4` or `Car4/img` stands for its sequence."""
    if recording.source != path or recording.truth_file or not _truths_in(path.parent):
        return recording
    owners = [owner for owner in _search(path.parent, set()) if owner.source == path]
    return owners[0] if len(owners) == 1 else recording


def _truths_in(folder: Path) -> list[Path]:
    beside = sorted(path for path in folder.iterdir() if _TRUTH_NAME.fullmatch(path.name))
    return beside or list(folder.glob("gt/gt.txt"))


def _is_bag_folder(path: Path) -> bool:
    """As against a folder of separate bags. A recorder that was killed leaves its parts but no metadata."""
    return is_bag(path) and any(
        (path / name).exists() for name in ("metadata.yaml", f"{path.name}_0.mcap", f"{path.name}_0.db3")
    )


def _long_name(recording: Recording, shared: str) -> str:
    place = Path(os.path.relpath(recording.source, shared))
    return str(place if recording.source.stem == recording.name else place.parent.parent / recording.name)
