"""Several targets on one stream of frames: their ids, the primary, late selections and broken streams."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from visual_tracker.stamps import SECOND
from visual_tracker.targets.detections.boxes import Detections
from visual_tracker.targets.detections.feed import LATEST
from visual_tracker.targets.snapshot import Forecast, Snapshot
from visual_tracker.targets.stream.freezes import FREEZE_AFTER, FreezeDetector
from visual_tracker.targets.stream.history import History, PastFrame
from visual_tracker.targets.stream.timeline import JITTER, Step, Timeline
from visual_tracker.targets.target import Target, TrackerFactory
from visual_tracker.trackers import DEFAULT_TRACKER, Box, create_tracker
from visual_tracker.trackers.memory.saved_target import SavedTarget
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import as_box

MAX_TARGETS = 16

CATCH_UP_FRAMES = 4
"""Past frames that a late target works through for each new frame."""

REWIND_TOLERANCE = SECOND // 2
"""A replay that jumps back to later than this after its start is not where the initial box was drawn."""


def _raise(_: int, error: Exception) -> None:
    raise error


class TargetSet:
    def __init__(
        self,
        tracker: str = DEFAULT_TRACKER,
        settings: Mapping[str, Any] | None = None,
        on_fault: Callable[[int, Exception], None] = _raise,
    ) -> None:
        """`on_fault` hears the id and the error when a target cannot start, or its tracker raises."""
        self.max_targets = MAX_TARGETS
        self.freeze_after = FREEZE_AFTER
        self.detection_class = ""
        """Empty lets each target learn its own."""
        self._on_fault = on_fault
        self._last_id = 0
        self.clear()
        self.use_tracker(tracker, settings or {})

    def clear(self) -> None:
        """Forget the targets and the stream. Ids go on counting."""
        self._targets: dict[int, Target] = {}
        self._waiting: dict[int, Box | SavedTarget] = {}
        self._primary_id = 0
        self._history, self._timeline, self._freezes = History(), Timeline(), FreezeDetector()
        self._shape = (0, 0)
        self._first_stamp_ns = 0

    def use_tracker(self, name: str, settings: Mapping[str, Any]) -> None:
        """Change the tracker or its settings. Each target changes over on its next TRACKING frame."""
        create: TrackerFactory = functools.partial(create_tracker, name, **settings)
        create()  # A tracker that cannot be made is refused now, not on a later frame.
        self._create_tracker = create
        for target in self._targets.values():
            target.successor = create

    def select(self, box: Any, stamp_ns: int = 0, add: bool = False) -> int:
        """Start on a box drawn on the frame with a stamp, and return its id. ValueError changes nothing.

        Stamp 0 means the newest frame or, before there is one, the first. Unless `add`, the target replaces all
        others and becomes the primary.
        """
        return self._begin(as_box(box), stamp_ns, add)

    def recall(self, saved: SavedTarget, add: bool = False) -> int:
        """Like `select`, for a target that is known from pictures. It is LOST until it has been verified."""
        return self._begin(saved, 0, add)

    @property
    def primary_id(self) -> int:
        """0 for none."""
        return self._primary_id

    def remembered(self, target_id: int) -> SavedTarget | None:
        """Pictures of a target; None if there is no such target, or no frame has shown it yet."""
        if target_id in self._targets:
            return self._targets[target_id].remembered()
        origin = self._waiting.get(target_id)
        return origin if isinstance(origin, SavedTarget) else None

    def _begin(self, origin: Box | SavedTarget, stamp_ns: int, add: bool) -> int:
        target_id = self._last_id + 1
        if add and len(self._targets) + len(self._waiting) >= self.max_targets:
            raise ValueError(f"the limit of {self.max_targets} targets is reached; remove one, or raise max_targets")
        target = None
        if self._history.frames:
            frame = self._history.drawn_on(stamp_ns)
            try:
                target = Target(target_id, self._create_tracker, frame.decode(), origin, frame)
            except Exception as error:
                raise ValueError(f"the tracker cannot start: {error}") from error
        elif stamp_ns:
            raise ValueError("no frame has arrived yet, so none has that stamp; stamp 0 starts on the first")
        if not add:
            self.remove()
            self._primary_id = target_id
        if target:
            self._targets[target_id] = target
        else:
            self._waiting[target_id] = origin
        self._last_id = target_id
        return target_id

    def remove(self, target_id: int = 0) -> None:
        """Remove one target, or all with 0. No other becomes the primary."""
        known = [*self._targets, *self._waiting]
        if target_id and target_id not in known:
            raise ValueError(f"there is no target {target_id}; the ids are {', '.join(map(str, known)) or 'none'}")
        for removed in [target_id] if target_id else known:
            self._targets.pop(removed, None)
            self._waiting.pop(removed, None)
        if target_id in (0, self._primary_id):
            self._primary_id = 0

    @property
    def awaits_first_frame(self) -> bool:
        """Whether a box was selected for a frame that is yet to come, which therefore must not be skipped."""
        return bool(self._waiting)

    @property
    def is_frozen(self) -> bool:
        """Whether the camera is stuck on one picture. Every target is LOST meanwhile."""
        return self._freezes.is_frozen

    @property
    def sees_a_target(self) -> bool:
        return any(target.sighting(self._timeline.time_ns).claimed for target in self._targets.values())

    def is_rewind(self, stamp_ns: int) -> bool:
        """Whether a frame with this stamp would take the stream back to its beginning."""
        frames = self._history.frames
        return bool(frames) and 0 < stamp_ns < min(
            frames[-1].stamp_ns - JITTER, self._first_stamp_ns + REWIND_TOLERANCE
        )

    def update(
        self,
        image: Image,
        stamp_ns: int,
        *,
        arrival_ns: int | None = None,
        undecoded: tuple[int, Callable[[], Image]] | None = None,
        focal_length: float | None = None,
        forecasts: Mapping[int, Forecast] | None = None,
        settle: bool = True,
    ) -> Snapshot:
        """Follow every target into the next frame.

        `undecoded` is the size of the frame's message and a way to decode it again, for the history. Without it only
        the newest frame is kept. `arrival_ns`, on a steady clock, serves where stamps are zero or repeat.
        `focal_length`, in pixels, lets the boxes follow a zoom, and `forecasts`, from Geometry, the camera's motion.
        Without `settle` it answers sooner: use the answer, then call `settle`, and only then write to the image.
        """
        if not self._history.frames:
            self._first_stamp_ns = stamp_ns
        step = self._timeline.advance(stamp_ns, arrival_ns)
        self._freezes.see(image, self._timeline.time_ns, self.freeze_after)
        if step is Step.BREAK or self.is_frozen or image.shape[:2] != self._shape:
            self._history = History()
            for target in self._targets.values():
                target.interrupt()
        if undecoded is None:
            self._history, undecoded = History(), (image.nbytes, lambda: image)
        in_widths = focal_length / image.shape[1] if focal_length else None
        frame = PastFrame(stamp_ns, self._timeline.time_ns, *undecoded, step is Step.STEADY, in_widths)
        self._history.add(frame)
        self._shape = (image.shape[0], image.shape[1])

        if not self.is_frozen:
            self._for_each(lambda target: self._catch_up(target, image, (forecasts or {}).get(target.id)))
        for target_id, origin in list(self._waiting.items()):
            try:
                self._targets[target_id] = Target(target_id, self._create_tracker, image, origin, frame)
                del self._waiting[target_id]
            except Exception as error:
                self.remove(target_id)
                self._on_fault(target_id, error)
        if settle:
            self.settle()
        return self._snapshot(stamp_ns, frame.time_ns, image)

    def settle(self) -> None:
        """Let the trackers learn from the last frame."""
        self._for_each(lambda target: target.settle(self.detection_class))

    def add_detections(self, boxes: Any, stamp_ns: int, classes: Sequence[str] | Array | None = None) -> bool:
        """Rows of x, y, width, height and score that a detector found in the frame with a stamp.

        Rows that cannot be boxes are passed over. False if all are, as the stamp is over 1 s from the newest frame's.
        """
        detections = Detections.usable(boxes, classes).within(*self._shape[::-1])
        self._for_each(lambda target: target.add_detections(detections, stamp_ns))
        self.settle()
        return not self._history.frames or abs(stamp_ns - self._history.frames[-1].stamp_ns) <= LATEST

    def without_frames(self, stamp_ns: int, silence_ns: int) -> Snapshot:
        """Every target as LOST, `silence_ns` after the newest frame."""
        return self._snapshot(stamp_ns, self._timeline.time_ns + max(silence_ns, 1))

    def _for_each(self, action: Callable[[Target], None]) -> None:
        for target in self._targets.values():
            try:
                if not target.has_failed:
                    action(target)
            except Exception as error:
                target.has_failed = True
                self._on_fault(target.id, error)

    def _catch_up(self, target: Target, newest_image: Image, forecast: Forecast | None) -> None:
        frames = self._history.frames
        unseen = [frame for frame in frames if frame.time_ns > target.time_ns]
        if not (forecast and len(unseen) == 1 and unseen[0].is_timed):  # It is for the step from the last frame alone.
            forecast = Forecast()
        for frame in unseen[: CATCH_UP_FRAMES + 1]:
            target.follow(newest_image if frame is frames[-1] else frame.decode(), frame, forecast)

    def _snapshot(self, stamp_ns: int, time_ns: int, image: Image | None = None) -> Snapshot:
        sightings = tuple(target.sighting(time_ns) for target in self._targets.values())
        return Snapshot(stamp_ns, self._shape[1], self._shape[0], self._primary_id, sightings, image)
