"""A recording's frames in any order, in bounded memory."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from visual_tracker.media.frames import Frame, FrameSource, TruncatedError

_KEPT_BYTES = 40_000_000
_KEPT_FRAMES = 24


class Reel:
    """Reads on where it can. A step back reads a run of frames, since every seek costs the decoding of several."""

    def __init__(self, source: FrameSource) -> None:
        if source.live:
            raise ValueError(f"{source.name} is live; record it first")
        self._source = source
        self._frames = source.frames_from(0)
        first = next(self._frames, None)
        if first is None:
            raise ValueError(f"{source.name} has no frames")
        self.first = first
        self.length = source.frame_count or sum(1 for _ in source)
        """A video's is an estimate, which reading corrects."""
        self._room = min(max(_KEPT_BYTES // first.image.nbytes, 1), _KEPT_FRAMES)
        self._kept = {first.index: first}
        self._next = first.index + 1
        self._asked = first.index

    def frame(self, index: int) -> Frame | None:
        """None for a frame that is unreadable, or past the end."""
        is_step_back, self._asked = index == self._asked - 1, index
        if index in self._kept:
            return self._kept[index]
        if not self._next <= index < self._next + self._room:
            self._next = max(index - self._room + 1, 0) if is_step_back else index
            self._frames = self._source.frames_from(self._next)
        for frame in self._until(index):
            self._kept.pop(frame.index, None)
            self._kept[frame.index] = frame
            if len(self._kept) > self._room:
                del self._kept[next(each for each in self._kept if each != index)]
        return self._kept.get(index)

    def _until(self, index: int) -> Iterator[Frame]:
        """From the supposed last frame it reads on to the true end."""
        with contextlib.suppress(TruncatedError):
            for frame in self._frames:
                self._next = frame.index + 1
                yield frame
                if index <= frame.index < self.length - 1:
                    return
        self.length = self._source.frame_count or self.length
