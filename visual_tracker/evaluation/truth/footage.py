"""A recording's frames, streamed, each with what its ground truth says of it."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from visual_tracker.evaluation.following import Step
from visual_tracker.evaluation.truth import uav123
from visual_tracker.evaluation.truth.box_table import ABSENT, STAMP_TOLERANCE_NS, BoxTable
from visual_tracker.evaluation.truth.box_topics import BOX_TYPES, read_box_topic, read_table
from visual_tracker.evaluation.truth.datasets import Recording
from visual_tracker.evaluation.truth.mot import stated_rate
from visual_tracker.evaluation.truth.tags import ABSENCE_TAGS, read_frame_tags
from visual_tracker.media.bags.reader import is_bag
from visual_tracker.media.bags.source import BagSource
from visual_tracker.media.frames import Frame, FrameSource, TruncatedError
from visual_tracker.media.sources.folders import FolderSource
from visual_tracker.media.sources.opening import open_source
from visual_tracker.stamps import SECOND
from visual_tracker.trackers import State
from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box

_OTB_PARTLY_ANNOTATED = {
    # (name, rows): frames before the first row
    ("David", 471): 299,
    ("Football1", 74): 0,
    ("Freeman3", 460): 0,
    ("Freeman4", 283): 0,
    ("Diving", 215): 0,
}
_OTB_LATE_STARTS = {("Tiger1", 354): 5}
_LONG_TERM_ABSENCE = 10
"""Frames."""


class Footage:
    def __init__(self, recording: Recording, source: FrameSource) -> None:
        self.source = source
        self.tags: dict[str, Array] = {}
        """For each attribute, True in the frames that have it."""
        self.problems: list[str] = []
        """Frames that could not be read. The others are still scored."""
        self.notes: list[str] = []
        self.truth = self._read_truth(recording)
        self.tables = [self.truth]
        """All that must fit the number of frames."""
        source.warn = self.problems.append

        official = (recording.name, len(self.truth))
        before = _OTB_PARTLY_ANNOTATED.get(official, uav123.frames_before(recording.truth_file, len(self.truth)))
        self._partly = before is not None and (source.frame_count or 0) >= before + len(self.truth)
        self._before = before if before and self._partly else 0
        self._late_start = _OTB_LATE_STARTS.get(official, 0)
        self.frame_count = len(self.truth) if self._partly else source.frame_count

    def steps(
        self, limit: int | None = None, pixels: bool = True, advance: Callable[[float], None] | None = None
    ) -> Iterator[Step]:
        """The frames before number `limit`. Without `pixels`, the first image may stand in for the rest."""
        counted = self.frame_count or 0
        exact = isinstance(self.source, FolderSource)
        for table in self.tables:
            if exact or (isinstance(self.source, BagSource) and counted > len(table)):
                table.check_fits(counted)
        fitting = exact or all(table.by_position and len(table) == counted for table in self.tables)
        used = np.zeros(len(self.truth), bool)
        count = 0
        try:
            for frame in self._frames(pixels or not fitting or any(t.stamps_ns is not None for t in self.tables)):
                count = frame.index + 1
                if limit is not None and frame.index >= limit:
                    if fitting or self.truth.stamps_ns is not None:
                        return
                    continue  # Only the end tells whether the rows fit.
                yield Step(frame.index, frame.stamp_ns, frame.image, self._truth_of(frame, used))
                if advance and frame.index < counted:
                    advance(1 / counted)
        except TruncatedError as error:
            if not used.any():
                raise
            self.problems.insert(0, str(error))
            return
        for table in self.tables:
            table.check_fits(max(count, counted) if self.problems else count)
        if self.truth.stamps_ns is not None and not used.all():
            unmatched = (
                f"{(~used).sum()} of the {len(used)} stamps in {self.truth.origin} match no frame's, within 1 ms"
            )
            if used.sum() < 2:
                raise ValueError(f"{unmatched}; the first of them is {self.truth.stamps_ns[~used][0] / SECOND:.6f}")
            self.notes.append(unmatched)

    def _frames(self, pixels: bool) -> Iterator[Frame]:
        frames = iter(self.source)
        if not pixels:
            for first in itertools.islice(frames, 1):
                yield from (dataclasses.replace(first, index=index) for index in range(self.frame_count or 0))
            return
        for frame in frames:
            if self._partly and frame.index >= self._before + len(self.truth):
                return
            if frame.index >= self._before:
                yield dataclasses.replace(frame, index=frame.index - self._before)

    def _truth_of(self, frame: Frame, used: Array) -> Box | None:
        row = self.truth.row_of(frame.index, frame.stamp_ns)
        if row is None and frame.index in self.truth.absent_without_row:
            return ABSENT
        if row is None or used[row]:  # Of frames that share a stamp, the first takes its box.
            return None
        used[row] = True
        unknown = frame.index < self._late_start or (self.truth.unknown is not None and self.truth.unknown[row])
        return None if unknown else Box(*self.truth.boxes[row].tolist())

    def _read_truth(self, recording: Recording) -> BoxTable:
        bag = self.source.bag if isinstance(self.source, BagSource) else None
        if bag and recording.truth_topic:
            return _without_guesses(read_box_topic(bag, recording.truth_topic))
        if recording.truth_file is None:
            topics = [name for name, topic in bag.topics.items() if topic.type in BOX_TYPES] if bag else []
            hint = f", or --truth-topic with one of {', '.join(topics)}" if topics else ""
            beside = recording.source.with_name(f"{Path(recording.name).name}.csv")
            command = shlex.join(["visual-tracker", "label", str(recording.source), "--out", str(beside)])
            command += f" --topic {shlex.quote(recording.image_topic)}" if bag and recording.image_topic else ""
            raise ValueError(f"it has no ground truth; make some with `{command}`, or give --truth FILE{hint}")
        truth = _without_guesses(_read_for(self.source, recording.truth_file))
        if truth.states is not None and truth.confidences is not None and (truth.confidences < 1).any():
            self.notes.append(f"{truth.origin} serves as the ground truth, but looks like a tracker's result")
        if bag and truth.stamps_ns is None and not all(map(Path.exists, bag.files[:-1])):
            raise ValueError(f"a part of {bag.path} is missing, so rows cannot be matched to its frames without stamps")
        folder = recording.truth_file.parent
        if not truth.by_position or folder not in (recording.source, recording.source.parent):
            return truth
        self.tags = read_frame_tags(folder, len(truth))
        absent = np.any([np.zeros(len(truth), bool), *(self.tags[tag] for tag in ABSENCE_TAGS if tag in self.tags)], 0)
        truth.boxes[absent] = np.nan
        # VOT's short-term sets tag their frames and never lose their target, so there a brief NaN means unknown.
        unknown = np.isnan(truth.boxes[:, 0]) & ~absent
        is_vot = (folder / "sequence").is_file() or any(folder.glob("*.tag"))
        is_brief = np.convolve(unknown, np.ones(_LONG_TERM_ABSENCE)).max() < _LONG_TERM_ABSENCE
        if is_vot and self.tags.keys() - set(ABSENCE_TAGS) and is_brief:
            return dataclasses.replace(truth, unknown=unknown)
        return truth


def _read_for(source: FrameSource, path: Path) -> BoxTable:
    """A bag's rows go by stamp, since it may have been trimmed. If it was not, by number, since stamps may repeat."""
    if not isinstance(source, BagSource):
        return read_table(path)
    by_stamp = read_table(path, prefer_stamps=True)
    if by_stamp.stamps_ns is not None and not source.bag.damage:
        with contextlib.suppress(ValueError):  # The frame numbers repeat.
            by_number = read_table(path)
            if by_number.frames is not None:
                last = by_number.frames.argmax()
                found = source.stamp_of(int(by_number.frames[last]))
                if found is not None and abs(found - by_stamp.stamps_ns[last]) <= STAMP_TOLERANCE_NS:
                    return by_number
    return by_stamp


def _without_guesses(truth: BoxTable) -> BoxTable:
    """Where a tracker's results serve as the truth, the target is absent while they say LOST."""
    if truth.states is not None:
        truth.boxes[truth.states == State.LOST] = np.nan
    return truth


def open_frames(recording: Recording) -> FrameSource:
    topic = recording.image_topic if is_bag(recording.source) else None
    source = open_source(recording.source, topic, recording.intensity_range)
    if isinstance(source, FolderSource):
        source.rate = stated_rate(recording.source) or source.rate
    return source


@contextlib.contextmanager
def open_footage(recording: Recording) -> Iterator[Footage]:
    with open_frames(recording) as source:
        yield Footage(recording, source)
