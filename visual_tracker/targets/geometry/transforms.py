"""The recent history of /tf and /tf_static. It needs no ROS, so that a bag gives what the node does."""

from __future__ import annotations

import bisect
import collections
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from visual_tracker.stamps import SECOND, nanoseconds
from visual_tracker.vision.arrays import Array

KEPT = 5 * SECOND
MAX_SAMPLES = 5000
MAX_FRAMES = 1000
"""Frames come and go with the things that they name. Past this many, the longest silent is forgotten."""

MOST_LATE = SECOND // 5
"""How far a link's motion is carried on past its newest transform, since a frame does not wait for the next."""

SHORTEST_BASELINE = SECOND // 50
"""That motion is taken over this long at least, or jitter in the stamps would pass for speed."""

LONGEST_GAP = 3 * SECOND // 2
"""Between two transforms of a link. More, or as much backward, is a jump in time."""

Sample = tuple[float, ...]
"""A translation's x, y and z, then a unit quaternion's x, y, z and w."""


class UnlinkedError(ValueError):
    """Nothing has said how two frames relate, as on a robot that publishes no transforms."""


class TransformBuffer:
    def __init__(self) -> None:
        self._links: dict[str, dict[str, _Link]] = collections.defaultdict(dict)
        """By child, then by parent."""
        self.fetch: Callable[[], None] = lambda: None
        """Called before each lookup, to add the transforms that are waiting."""

    def add(self, message: Any, static: bool = False) -> None:
        """Take a TFMessage, rclpy's or rosbags'."""
        for entry in message.transforms:
            parent, child = entry.header.frame_id.lstrip("/"), entry.child_frame_id.lstrip("/")
            if child not in self._links and len(self._links) >= MAX_FRAMES:
                del self._links[min(self._links, key=self._last_heard)]
            if parent not in self._links[child]:
                self._links[child][parent] = _Link(f"the transform from {parent} to {child}")
            stamp, move, turn = entry.header.stamp, entry.transform.translation, entry.transform.rotation
            sample = move.x, move.y, move.z, turn.x, turn.y, turn.z, turn.w
            self._links[child][parent].add(None if static else nanoseconds(stamp), sample)

    def lookup(self, target: str, source: str, stamp_ns: int) -> Array:
        """The 4×4 matrix that takes points from `source` to `target` at a stamp. ValueError says why there is none."""
        self.fetch()
        target, source = target.lstrip("/"), source.lstrip("/")
        if not source:
            raise UnlinkedError("the image has no frame_id")
        if not self._links and target != source:
            raise UnlinkedError("there are no transforms on /tf or /tf_static")
        (rising, fault), (falling, other_fault) = self._ancestry(source, stamp_ns), self._ancestry(target, stamp_ns)
        common = next((frame for frame in rising if frame in falling), None)
        if common is None and (fault or other_fault):
            raise ValueError(fault or other_fault)
        if common is None:
            raise UnlinkedError(f"no transform links {' < '.join(rising)} to {' < '.join(falling)}")
        pose = _chained(rising[common], stamp_ns)
        return np.linalg.solve(_chained(falling[common], stamp_ns), pose) if falling[common] else pose

    def _last_heard(self, child: str) -> float:
        return max(link.last_stamp_ns for link in self._links[child].values())

    def _ancestry(self, frame: str, stamp_ns: int) -> tuple[dict[str, list[_Link]], str]:
        """The frame and its ancestors, each with the links up to it, and the fault that ends the line, if one does."""
        line: dict[str, list[_Link]] = {frame: []}
        while links := self._links.get(frame):
            # A parent that has fallen silent has handed the frame over.
            parents = [parent for parent, link in links.items() if link.distance(stamp_ns) < LONGEST_GAP]
            if len(parents) > 1:
                return line, f"{frame} has two parents, {parents[0]} and {parents[1]}; publish only one"
            parent = min(links, key=lambda parent: links[parent].distance(stamp_ns))
            if parent in line:
                return line, f"the transforms form a loop through {parent}"
            line[parent], frame = [*line[frame], links[parent]], parent
        return line, ""


def transformed(pose: Array, point: Any) -> Array:
    return pose[:3, :3] @ point + pose[:3, 3]


def untransformed(pose: Array, point: Any) -> Array:
    return (point - pose[:3, 3]) @ pose[:3, :3]


class _Link:
    def __init__(self, name: str) -> None:
        self._name = name
        self._stamps: list[int] = []
        """In order, and empty for a static link."""
        self._samples: list[Sample] = []

    def add(self, stamp_ns: int | None, sample: Sample) -> None:
        stamps, samples = self._stamps, self._samples
        if stamp_ns is None or not stamps or stamp_ns < stamps[-1] - LONGEST_GAP:
            self._stamps, self._samples = [] if stamp_ns is None else [stamp_ns], [sample]
            return
        place = bisect.bisect(stamps, stamp_ns)
        if place and stamps[place - 1] == stamp_ns:
            return
        stamps.insert(place, stamp_ns)
        samples.insert(place, sample)
        while stamps[0] < stamps[-1] - KEPT or len(stamps) > MAX_SAMPLES:
            del stamps[0], samples[0]

    @property
    def last_stamp_ns(self) -> float:
        return self._stamps[-1] if self._stamps else math.inf

    def distance(self, stamp_ns: int) -> int:
        """From a stamp to the time that the link covers."""
        return max(self._stamps[0] - stamp_ns, stamp_ns - self._stamps[-1], 0) if self._stamps else 0

    def at(self, stamp_ns: int) -> Sample:
        stamps = self._stamps
        after = bisect.bisect_left(stamps, stamp_ns)
        if not stamps or (after < len(stamps) and stamps[after] == stamp_ns):
            return self._sound(after)
        before = after - 1
        if after == len(stamps):
            after, before = after - 1, bisect.bisect(stamps, stamps[-1] - SHORTEST_BASELINE) - 1
        if before < 0 or stamp_ns > stamps[-1] + MOST_LATE:
            relation = "ends before" if stamp_ns > stamps[-1] else "begins after"
            raise ValueError(
                f"{self._name} {relation} the frame's stamp. It is late or has stopped, time has jumped, "
                "or the clocks differ; check use_sim_time"
            )
        if stamps[after] - stamps[before] > LONGEST_GAP:
            raise ValueError(f"{self._name} jumps in time around the frame's stamp")
        share = (stamp_ns - stamps[before]) / (stamps[after] - stamps[before])
        return _between(self._sound(before), self._sound(after), share)

    def _sound(self, index: int) -> Sample:
        """Checked on use, as most transforms never are used."""
        sample = self._samples[index]
        if not (all(map(math.isfinite, sample)) and abs(math.hypot(*sample[3:]) - 1) < 0.01):
            raise ValueError(f"{self._name} is not finite, or its rotation is not a unit quaternion")
        return sample


def _chained(links: list[_Link], stamp_ns: int) -> Array:
    """From the first link's child to the last one's parent."""
    steps = [_matrix(link.at(stamp_ns)) for link in reversed(links)]
    return functools.reduce(np.dot, steps) if steps else np.eye(4)


@functools.lru_cache(maxsize=32)  # Most links are static.
def _matrix(sample: Sample) -> Array:
    """SciPy's Rotation takes a tenth of a millisecond, and a frame waits for this."""
    east, north, up, x, y, z, w = sample
    scale = 2 / (x * x + y * y + z * z + w * w)
    matrix = np.array(
        [
            (1 - scale * (y * y + z * z), scale * (x * y - z * w), scale * (x * z + y * w), east),
            (scale * (x * y + z * w), 1 - scale * (x * x + z * z), scale * (y * z - x * w), north),
            (scale * (x * z - y * w), scale * (y * z + x * w), 1 - scale * (x * x + y * y), up),
            (0.0, 0.0, 0.0, 1.0),
        ]
    )
    matrix.flags.writeable = False
    return matrix


def _between(first: Sample, second: Sample, share: float) -> Sample:
    """At a steady speed and rate of turn, also past the second. SciPy's Slerp stops there, and is far slower."""
    cosine = sum(a * b for a, b in zip(first[3:], second[3:], strict=True))
    angle = max(math.acos(min(abs(cosine), 1.0)), 1e-6)
    early, late = (math.sin(part * angle) / math.sin(angle) for part in (1 - share, share))
    late *= math.copysign(1, cosine)
    return (
        *(a + share * (b - a) for a, b in zip(first[:3], second[:3], strict=True)),
        *(early * a + late * b for a, b in zip(first[3:], second[3:], strict=True)),
    )
