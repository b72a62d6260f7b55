"""A tracker's memory of its target: it fills an album while the target is followed, or searches by one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from visual_tracker.trackers.memory.album import Album, picture_of
from visual_tracker.trackers.memory.lookout import Lookout
from visual_tracker.trackers.memory.saved_target import ZIP_SIGNATURE, Picture, SavedTarget, read_limited, read_target
from visual_tracker.trackers.result import Result, State
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box, as_box

MAX_PICTURE_BYTES = 64_000_000
FOUND_CONFIDENCE = 0.8


def chosen_target(image: Image, box: Box) -> SavedTarget:
    return SavedTarget((picture_of(image, box),), partial=box.is_cut(*image.shape[1::-1])[1])


def enrolled_target(image: Image, box: Box | None = None) -> SavedTarget:
    """A photograph is taken to show the whole target, however tightly it is cropped."""
    return SavedTarget((picture_of(image, box or as_box((0, 0, *image.shape[1::-1]))),))


def read_target_or_picture(path: Path, decode: Callable[[bytes], Image]) -> SavedTarget:
    content = read_limited(path, MAX_PICTURE_BYTES)
    if not content or content.startswith(ZIP_SIGNATURE):
        return read_target(path)
    try:
        return enrolled_target(decode(content))
    except ValueError as error:
        raise ValueError(f"cannot load {path}: it is neither a saved target nor a usable picture: {error}") from None


class Memory:
    def __init__(self, target: SavedTarget, is_searching: bool) -> None:
        self.album = Album(target)
        self.is_searching = is_searching
        """The target is known from pictures alone, and has not been seen in this stream."""
        self._lookout: Lookout | None = None
        self._shape: tuple[int, ...] = ()
        self._unseen: tuple[Image, Result, float] | None = None

    def search(self, image: Image) -> Result:
        if not self._lookout or image.shape != self._shape:
            self._lookout, self._shape = Lookout(self.album.target, image), image.shape
        box = self._lookout.look(image)
        return Result(box, State.TRACKING, FOUND_CONFIDENCE) if box else Result(self._lookout.guess, State.LOST, 0.0)

    def offer(self, boxes: Sequence[Box]) -> None:
        if self._lookout:
            self._lookout.offer(boxes)

    def end_search(self) -> Sequence[Picture]:
        """Returns what the tracker should learn of the target."""
        views = self._lookout.recogniser.views if self._lookout else ()
        self.is_searching, self._lookout = False, None
        return views

    def note(self, image: Image, result: Result, elapsed: float) -> None:
        """The image must stay as it is until `settle`."""
        self._unseen = image, result, elapsed

    def settle(self) -> None:
        unseen, self._unseen = self._unseen, None
        if unseen:
            self.album.see(*unseen)
