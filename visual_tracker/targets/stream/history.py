"""The last two seconds of frames, kept undecoded and thinned to a fixed size."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from visual_tracker.stamps import SECOND
from visual_tracker.vision.arrays import Array

SPAN = 2 * SECOND
MAX_BYTES = 64_000_000
MAX_FRAMES = 256
"""Bounds the frames of a fast camera, or of one whose stamps hardly advance."""

STAND_IN = SECOND // 5
"""How far from a frame that was skipped or thinned out its neighbour may be, and still stand in for it."""


class PastFrame(NamedTuple):
    stamp_ns: int
    time_ns: int
    """Advances from frame to frame, whatever the stamps do."""
    size: int
    """The bytes that `decode` keeps alive."""
    decode: Callable[[], Array]
    is_timed: bool = True
    """The time since the frame before is known, and not a guess."""
    focal_length: float | None = None
    """In widths of the image, so that it does not change with the resolution."""


class History:
    def __init__(self) -> None:
        self.frames: list[PastFrame] = []
        """Oldest first. The newest is kept whatever its size."""

    def add(self, frame: PastFrame) -> None:
        frames = self.frames
        frames.append(frame)
        while frame.time_ns - frames[0].time_ns > SPAN + STAND_IN:
            del frames[0]
        while len(frames) > MAX_FRAMES or (len(frames) > 1 and sum(kept.size for kept in frames) > MAX_BYTES):
            del frames[self._least_missed()]

    def nearest(self, stamp_ns: int, tolerance_ns: int) -> PastFrame | None:
        """The frame nearest a stamp, and of equals the newest."""
        frame = min(reversed(self.frames), key=lambda frame: abs(frame.stamp_ns - stamp_ns), default=None)
        return frame if frame and abs(frame.stamp_ns - stamp_ns) <= tolerance_ns else None

    def drawn_on(self, stamp_ns: int) -> PastFrame:
        """The frame on which to start a box that was drawn at a stamp; zero means the newest."""
        if not stamp_ns:
            return self.frames[-1]
        age = self.frames[-1].stamp_ns - stamp_ns
        if age > SPAN:
            raise ValueError(
                f"the stamp is {age / SECOND:.2f} s older than the newest frame; the limit is {SPAN / SECOND:g} s"
            )
        if frame := self.nearest(stamp_ns, STAND_IN):
            return frame
        if age < 0:
            raise ValueError(f"the stamp is {-age / SECOND:.2f} s after the newest frame; use the image's stamp, or 0")
        raise ValueError(
            f"no frame from {age / SECOND:.2f} s ago is held: the stream began since, or its frames are too large to "
            "keep many. Use stamp 0 for the newest frame"
        )

    def _least_missed(self) -> int:
        """The index of the frame that leaves the shortest gap."""
        times = [frame.time_ns for frame in self.frames]
        return min(range(1, len(times) - 1), key=lambda index: times[index + 1] - times[index - 1], default=0)
