"""The three forms of `track`'s results. Each is a context manager that gives a function to call for each frame."""

from __future__ import annotations

import contextlib
import csv
import decimal
import functools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from visual_tracker.media.bags.reader import require_rosbags
from visual_tracker.media.compositing import as_bgr
from visual_tracker.media.drawing import draw_target
from visual_tracker.media.frames import Frame
from visual_tracker.media.video import VideoWriter
from visual_tracker.stamps import SECOND
from visual_tracker.targets import Snapshot
from visual_tracker.targets.messages import interference_status_array, target_box_array

Record = Callable[[Frame, Snapshot], None]

# Users keep these files: add columns at the end, and never rename or move one.
CSV_COLUMNS = (
    *("frame", "stamp", "x", "y", "width", "height", "state", "confidence"),
    *("occlusion", "illumination", "large_motion", "out_of_view", "occluded_fraction"),
    *("velocity_x", "velocity_y", "truncated", "time_since_seen"),
    *("yaw", "pitch", "yaw_rate", "pitch_rate", "range", "position_x", "position_y", "position_z"),
)

TARGETS_TOPIC = "/tracker/targets"
INTERFERENCE_TOPIC = "/tracker/interference"


@contextlib.contextmanager
def csv_results(path: Path | None) -> Iterator[Record]:
    """To standard output if there is no path."""
    with path.open("w", newline="", encoding="utf-8") if path else contextlib.nullcontext(sys.stdout) as file:
        writer = csv.writer(file, lineterminator="\n")

        def record(frame: Frame, snapshot: Snapshot) -> None:
            (target,) = snapshot.targets
            result, cause, place = target.result, target.result.interference, target.place
            numbers = (
                *(result.confidence, cause.occlusion, cause.illumination, cause.large_motion, cause.out_of_view),
                *(cause.occluded_fraction, *target.velocity, target.truncated, target.time_since_seen),
                *(place.yaw, place.pitch, place.yaw_rate, place.pitch_rate, place.range, *place.position),
            )
            seconds = f"{decimal.Decimal(frame.stamp_ns) / SECOND:.9f}"  # a float would round today's stamps
            writer.writerow([frame.index, seconds, *map(_text, result.box), result.state.name, *map(_text, numbers)])
            file.flush()  # someone may be reading along

        writer.writerow(CSV_COLUMNS)
        yield record


@contextlib.contextmanager
def video_results(path: Path, rate: float | None, live: bool) -> Iterator[Record]:
    with VideoWriter(path, rate, live) as video:

        def record(frame: Frame, snapshot: Snapshot) -> None:
            picture = as_bgr(frame.image)
            for target in snapshot.targets:
                draw_target(picture, target.result.box, target.status, target.result.state.name)
            video.write(picture)

        yield record


@contextlib.contextmanager
def bag_results(path: Path) -> Iterator[Record]:
    require_rosbags()
    from visual_tracker.media.bags.writer import BagWriter

    float_array = functools.partial(np.array, dtype=np.float32)
    with contextlib.closing(BagWriter(path)) as bag:

        def record(frame: Frame, snapshot: Snapshot) -> None:
            header = bag.header(frame.stamp_ns, frame.frame_id)
            bag.write(TARGETS_TOPIC, target_box_array(snapshot, header, bag.types))
            bag.write(INTERFERENCE_TOPIC, interference_status_array(snapshot, header, bag.types, float_array))

        yield record


def _text(number: float) -> str:
    return f"{round(float(number), 6) + 0.0:.7g}"  # the messages' float32 holds no more; adding 0 turns -0 into 0
