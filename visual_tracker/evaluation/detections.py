"""Recorded detections, and their replay at a detector's rate and delay."""

from __future__ import annotations

import bisect
import collections
import math
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from visual_tracker.evaluation.truth.box_table import STAMP_TOLERANCE_NS
from visual_tracker.evaluation.truth.mot import read_detections
from visual_tracker.media.bags.source import BagSource
from visual_tracker.media.decoding import stamp_ns
from visual_tracker.media.frames import FrameSource
from visual_tracker.stamps import SECOND
from visual_tracker.targets import TargetSet
from visual_tracker.targets.detections.boxes import Detections, detections_in

DETECTIONS_TYPE = "vision_msgs/msg/Detection2DArray"
NOTHING = Detections.usable([])


class Detector(NamedTuple):
    place: str
    """A bag's topic, or a MOT file. A relative path is first looked for beside the footage."""
    rate: float = 0.0
    """Hz, at most; 0 for no limit."""
    delay: float = 0.0
    """Seconds."""

    def file_for(self, footage: Path) -> Path | None:
        return next((path for path in (footage.parent / self.place, Path(self.place)) if path.is_file()), None)


class RecordedDetections:
    def __init__(self, detector: Detector, source: FrameSource, footage: Path) -> None:
        self._by_frame: dict[int, Detections] | None = None
        self._by_stamp: dict[int, Detections] = {}
        if file := detector.file_for(footage):
            frames, rows = read_detections(file)
            grouped = collections.defaultdict(list)
            for frame, row in zip(frames.tolist(), rows, strict=True):
                grouped[frame].append(row)
            self._by_frame = {frame: Detections.usable(found) for frame, found in grouped.items()}
        elif isinstance(source, BagSource):
            topic = source.bag.choose_topic([DETECTIONS_TYPE], detector.place, "--detections")
            messages = (entry.message for entry in source.bag.messages([topic], allow_cut=True) if entry.message)
            self._by_stamp = {stamp_ns(message): detections_in(message) for message in messages}
        else:
            raise ValueError(f"--detections: there is no file {detector.place}, here or beside {source.name}")
        self._stamps = sorted(self._by_stamp)

    def of(self, frame: int, frame_stamp_ns: int) -> Detections | None:
        """None if the detector did not look at this frame."""
        if self._by_frame is not None:
            return self._by_frame.get(frame, NOTHING)
        place = bisect.bisect_left(self._stamps, frame_stamp_ns - STAMP_TOLERANCE_NS)
        is_near = place < len(self._stamps) and self._stamps[place] <= frame_stamp_ns + STAMP_TOLERANCE_NS
        return self._by_stamp[self._stamps[place]] if is_near else None


class Replay:
    """Keeps the frames nearest to the detector's rate, and hands each one's boxes over once its delay has passed."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._on_their_way: collections.deque[tuple[int, Detections]] = collections.deque()
        self._taken_ns = -math.inf
        self._last_ns: int | None = None

    def arrived(self, frame_stamp_ns: int, detections: Detections | None) -> list[tuple[int, Detections]]:
        """Call with each frame. Gives the stamps and boxes that a tracker has once it has answered that frame."""
        period_ns = 0 if self._last_ns is None else frame_stamp_ns - self._last_ns
        if period_ns < 0:
            self._on_their_way.clear()
            self._taken_ns = -math.inf
        self._last_ns = frame_stamp_ns
        if detections is not None and frame_stamp_ns + period_ns / 2 >= self._taken_ns + SECOND / (
            self._detector.rate or math.inf
        ):
            self._taken_ns = frame_stamp_ns
            self._on_their_way.append((frame_stamp_ns, detections))
        made_by_ns, arrived = frame_stamp_ns - self._detector.delay * SECOND + STAMP_TOLERANCE_NS, []
        while self._on_their_way and self._on_their_way[0][0] <= made_by_ns:
            arrived.append(self._on_their_way.popleft())
        return arrived


def hand_over(arrived: Iterable[tuple[int, Detections]], targets: TargetSet) -> None:
    for made_ns, detections in arrived:
        targets.add_detections(detections.boxes, made_ns, detections.classes)
