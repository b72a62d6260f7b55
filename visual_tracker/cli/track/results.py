"""The three forms of `track`'s results. Each is a context manager that gives a function to call for each frame."""

from __future__ import annotations

import contextlib
import csv
import functools
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import cv2
import numpy as np

from visual_tracker.cli.track.overlay import annotated
from visual_tracker.media.bags.reader import is_mcap, require_rosbags
from visual_tracker.media.frames import Frame
from visual_tracker.media.video import VideoWriter
from visual_tracker.stamps import as_seconds
from visual_tracker.targets import Snapshot
from visual_tracker.targets.messages import interference_status_array, target_box_array
from visual_tracker.targets.snapshot import UNKNOWN_POINT

Record = Callable[[Frame, Mapping[str, Snapshot]], None]
"""Takes each tracker's snapshot by its label. Only a video can hold several."""

# Users keep these files: add columns at the end, and never rename or move one.
CSV_COLUMNS = (
    *("frame", "stamp", "x", "y", "width", "height", "state", "confidence"),
    *("occlusion", "illumination", "large_motion", "out_of_view", "occluded_fraction"),
    *("velocity_x", "velocity_y", "truncated", "time_since_seen"),
    *("yaw", "pitch", "yaw_rate", "pitch_rate", "range", "position_x", "position_y", "position_z"),
)
WORLD_COLUMNS = ("world_x", "world_y", "world_z", "world_velocity_x", "world_velocity_y", "world_velocity_z")

TARGETS_TOPIC = "/tracker/targets"
INTERFERENCE_TOPIC = "/tracker/interference"
OVERLAY_TOPIC = "/tracker/overlay/compressed"
_JPEG_QUALITY = 80


@contextlib.contextmanager
def csv_results(path: Path | None, in_world: bool = False) -> Iterator[Record]:
    """To standard output if there is no path."""
    with path.open("w", newline="", encoding="utf-8") if path else contextlib.nullcontext(sys.stdout) as file:
        writer = csv.writer(file, lineterminator="\n")

        def record(frame: Frame, snapshots: Mapping[str, Snapshot]) -> None:
            (snapshot,) = snapshots.values()
            (target,) = snapshot.targets
            result, cause, place = target.result, target.result.interference, target.place
            numbers: tuple[float, ...] = (
                *(result.confidence, cause.occlusion, cause.illumination, cause.large_motion, cause.out_of_view),
                *(cause.occluded_fraction, *target.velocity, target.truncated, target.time_since_seen),
                *(place.yaw, place.pitch, place.yaw_rate, place.pitch_rate, place.range, *place.position),
            )
            if in_world:
                numbers += (*target.world.position, *target.world.velocity) if target.world else UNKNOWN_POINT * 2
            seconds = as_seconds(frame.stamp_ns)
            writer.writerow([frame.index, seconds, *map(_text, result.box), result.state.name, *map(_text, numbers)])
            file.flush()  # someone may be reading along

        writer.writerow(CSV_COLUMNS + WORLD_COLUMNS if in_world else CSV_COLUMNS)
        yield record


@contextlib.contextmanager
def video_results(path: Path, rate: float | None) -> Iterator[Record]:
    with VideoWriter(path, rate) as video:
        yield lambda frame, snapshots: video.write(annotated(frame, snapshots))


@contextlib.contextmanager
def bag_results(path: Path) -> Iterator[Record]:
    require_rosbags()
    from visual_tracker.media.bags.writer import BagWriter

    float_array = functools.partial(np.array, dtype=np.float32)
    with contextlib.closing(BagWriter(path)) as bag:

        def record(frame: Frame, snapshots: Mapping[str, Snapshot]) -> None:
            (snapshot,) = snapshots.values()
            header = bag.header(frame.stamp_ns, frame.frame_id)
            bag.write(TARGETS_TOPIC, target_box_array(snapshot, header, bag.types))
            bag.write(INTERFERENCE_TOPIC, interference_status_array(snapshot, header, bag.types, float_array))
            if is_mcap(path):
                jpeg = cv2.imencode(".jpg", annotated(frame, snapshots), [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1]
                bag.write(OVERLAY_TOPIC, bag.types["sensor_msgs/msg/CompressedImage"](header, "jpeg", jpeg.ravel()))

        yield record


def _text(number: float) -> str:
    return f"{round(float(number), 6) + 0.0:.7g}"  # the messages' float32 holds no more; adding 0 turns -0 into 0
