"""One target: its tracker, and what follows from that tracker's results over time."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable
from typing import Any

from visual_tracker.stamps import SECOND
from visual_tracker.targets.detections.boxes import Detections
from visual_tracker.targets.detections.feed import DetectionFeed
from visual_tracker.targets.snapshot import Forecast, Sighting
from visual_tracker.targets.stream.history import PastFrame
from visual_tracker.trackers import Box, Context, Interference, Result, State, Tracker
from visual_tracker.trackers.memory.saved_target import SavedTarget
from visual_tracker.vision.arrays import Image

VELOCITY_SMOOTHING = 0.08
"""Seconds. Damps the box's jitter, which a plain difference would multiply by the frame rate."""

UNKNOWN_VELOCITY = (math.nan, math.nan)

TrackerFactory = Callable[[], Tracker[Any]]


class Target:
    def __init__(
        self, target_id: int, create_tracker: TrackerFactory, image: Image, origin: Box | SavedTarget, frame: PastFrame
    ) -> None:
        self.id = target_id
        self.time_ns = frame.time_ns
        """Of the last frame that the tracker saw."""
        self.successor: TrackerFactory | None = None
        """Makes the tracker that takes over on the next TRACKING frame."""
        self.has_failed = False
        """Its tracker has raised an exception, so it is lost for good."""
        self._start_ns = self._seen_ns = frame.time_ns
        self._focal_length = frame.focal_length
        self._tracker = create_tracker()
        if isinstance(origin, SavedTarget):
            self._tracker.recall(origin)
            self._result = self._tracker.update(image, 0.0)
        else:
            self._result = Result(self._tracker.init(image, origin, 0.0), State.TRACKING, 1.0)
        self._shape = image.shape[:2]
        self._began_cut = self._tracker.remembered().partial
        self._follows_size = self._tracker.follows_size
        self._velocity = UNKNOWN_VELOCITY
        self._broken = False
        self._disturbed_ns: int | None = None
        self._detections = DetectionFeed()
        self._detections.note(frame, self._result)

    def follow(self, image: Image, frame: PastFrame, forecast: Forecast) -> None:
        """Track into a later frame, leaving what can wait for `settle`."""
        if self._broken or self._is_turned_away(forecast):
            self._tracker.interrupt()
        zoom = frame.focal_length / self._focal_length if frame.focal_length and self._focal_length else 1.0
        self._focal_length = frame.focal_length or self._focal_length
        context = Context(zoom=zoom, shift=forecast.shift, expected=forecast.expected)
        was_searching = self._tracker.is_searching
        result = self._tracker.update(image, self._seconds(frame.time_ns), settle=False, context=context)
        self._record(result, image, frame.time_ns, frame.is_timed and zoom == 1)
        self._detections.note(frame, result)
        self._began_cut |= was_searching and result.found and self._cut_height()
        if self.successor and self._result.state is State.TRACKING:
            self._hand_over(self.successor(), image)

    def add_detections(self, detections: Detections, stamp_ns: int) -> None:
        self._detections.add(detections, stamp_ns)

    def settle(self, detection_class: str) -> None:
        """Learn from the last frame, and from the detections that have come for it or an earlier one."""
        self._tracker.settle()
        for boxes, time_ns in self._detections.due(detection_class, self._tracker.is_searching):
            self._tracker.add_detections(boxes, self._seconds(time_ns))

    def remembered(self) -> SavedTarget:
        return self._tracker.remembered()

    def interrupt(self) -> None:
        """The stream broke before the next frame."""
        self._broken = True
        self._detections.interrupt()

    def sighting(self, time_ns: int) -> Sighting:
        """The target at a time. It is LOST unless its tracker has seen the frame of that time."""
        box = self._result.box
        is_current = time_ns == self.time_ns and not self.has_failed
        return Sighting(
            id=self.id,
            result=self._result if is_current else Result(box, State.LOST, 0.0, Interference()),
            velocity=self._velocity if is_current else UNKNOWN_VELOCITY,
            truncated=any(box.is_cut(*self._shape[::-1])),
            whole_height=not (self._began_cut or self._cut_height()),
            follows_size=self._follows_size,
            time_since_seen=(time_ns - self._seen_ns) / SECOND,
            interference_duration=0.0 if self._disturbed_ns is None else (time_ns - self._disturbed_ns) / SECOND,
        )

    def _is_turned_away(self, forecast: Forecast) -> bool:
        """Whether the camera is known to have left the target. A tracker would take whatever is at the edge for it."""
        if not (forecast.shift and self._result.found):
            return False
        return not self._result.box.moved(*forecast.shift).visible_fraction(*self._shape[::-1])

    def _record(self, result: Result, image: Image, time_ns: int, shows_motion: bool) -> None:
        if self._broken or not shows_motion or State.LOST in (result.state, self._result.state):
            self._velocity = UNKNOWN_VELOCITY
        else:
            self._velocity = self._smoothed_velocity(result.box, (time_ns - self.time_ns) / SECOND)
        if result.state is not State.LOST:
            self._seen_ns = time_ns
        if result.state is State.TRACKING:
            self._disturbed_ns = None
        elif self._disturbed_ns is None:
            self._disturbed_ns = self.time_ns
        self._result, self._shape, self.time_ns, self._broken = result, image.shape[:2], time_ns, False

    def _smoothed_velocity(self, box: Box, elapsed: float) -> tuple[float, float]:
        (x, y), (last_x, last_y) = box.centre, self._result.box.centre
        across, down = (x - last_x) / elapsed, (y - last_y) / elapsed
        if math.isnan(self._velocity[0]):
            return across, down
        kept = math.exp(-elapsed / VELOCITY_SMOOTHING)
        return across + kept * (self._velocity[0] - across), down + kept * (self._velocity[1] - down)

    def _hand_over(self, tracker: Tracker[Any], image: Image) -> None:
        # Too little of the box may be inside the image to start on; a later frame will do.
        with contextlib.suppress(ValueError):
            tracker.init(image, self._result.box, self._seconds(self.time_ns))
            tracker.recall(self._tracker.remembered(), search=False)
            self._tracker, self.successor = tracker, None
            self._began_cut |= self._cut_height()
            self._follows_size &= tracker.follows_size

    def _seconds(self, time_ns: int) -> float:
        """From the target's start, so that the rounding of a float does not depend on the date."""
        return (time_ns - self._start_ns) / SECOND

    def _cut_height(self) -> bool:
        return self._result.box.is_cut(*self._shape[::-1])[1]
