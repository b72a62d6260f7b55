"""The tracker node while it is active: frames in, results out, and LOST when frames stop."""

from __future__ import annotations

import functools
import math
import time
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.time import Time
from std_msgs.msg import Header

from visual_tracker.media.decoding import ImageDecoder, stamp_ns
from visual_tracker.ros.common.subscriptions import POLL_PERIOD, STEADY_CLOCK
from visual_tracker.ros.common.transform_listener import TransformListener
from visual_tracker.ros.tracker_node.clicks import Clicks
from visual_tracker.ros.tracker_node.detections import DetectionInput
from visual_tracker.ros.tracker_node.diagnostics import Diagnostics
from visual_tracker.ros.tracker_node.inputs import QUEUE, TrackerInputs
from visual_tracker.ros.tracker_node.outputs import TrackerOutputs
from visual_tracker.ros.tracker_node.settings import NodeSettings
from visual_tracker.ros.tracker_node.target_files import TargetFile
from visual_tracker.stamps import SECOND
from visual_tracker.targets import Geometry, Snapshot, TargetSet
from visual_tracker.trackers.memory.saved_target import SavedTarget
from visual_tracker.vision.arrays import Image

DEPTH_WAIT = 0.03
"""Seconds that a result waits for its frame's depth image, which drivers publish just after the colour."""

SUBSCRIPTION_SETTINGS = ("image_transport", "depth_transport", "reliability", "image_geometry")


class Tracked(NamedTuple):
    header: Header
    """The frame's own, by which viewers and detectors know it."""
    arrival: Time
    image: Image
    snapshot: Snapshot
    arrival_ns: int
    duration: float


class TrackerSession:
    def __init__(
        self, node: Node, settings: NodeSettings, targets: TargetSet, outputs: TrackerOutputs, diagnostics: Diagnostics
    ) -> None:
        self._node, self._settings, self._targets = node, settings, targets
        self._outputs, self._diagnostics = outputs, diagnostics
        self.geometry = Geometry()
        settings.set_up_geometry(self.geometry)
        self._transforms = TransformListener(node, self.geometry.world.transforms)
        self._file = TargetFile(node, settings.target_file, targets)
        self._decoder = ImageDecoder(settings.intensity_range)
        self._newest: Tracked | None = None
        self._is_held = False
        """The newest result waits for its depth image."""
        self._watchdog = node.create_timer(settings.frame_timeout, self._publish_lost, clock=STEADY_CLOCK)
        self._depth_wait = node.create_timer(DEPTH_WAIT, self._publish_held, clock=STEADY_CLOCK)
        self._watchdog.cancel()
        self._depth_wait.cancel()
        self.inputs = self._subscribe()
        self._detections = DetectionInput(node, targets)
        self._matching = node.create_timer(POLL_PERIOD, self._match, clock=STEADY_CLOCK)
        self._clicks = Clicks(node, [outputs.overlay_topic, self.inputs.base_topic], self.select, self._why_no_clicks)

    def apply(self, settings: NodeSettings) -> None:
        old, self._settings = self._settings, settings
        settings.set_up_geometry(self.geometry)
        if settings.frame_timeout != old.frame_timeout:
            self._watchdog.timer_period_ns = round(settings.frame_timeout * SECOND)
            if self._newest:
                self._watchdog.reset()  # Or the old period would run out first.
        if settings.intensity_range != old.intensity_range:
            self._decoder = ImageDecoder(settings.intensity_range)
        if any(getattr(settings, name) != getattr(old, name) for name in SUBSCRIPTION_SETTINGS):
            self.inputs.destroy()
            self.inputs = self._subscribe()

    def select(self, box: Any, frame_stamp_ns: int = 0, add: bool = False) -> int:
        self._publish_held()
        target_id = self._targets.select(box, frame_stamp_ns, add)
        self._file.keep_current()
        return target_id

    def recall(self, saved: SavedTarget, add: bool) -> int:
        self._publish_held()
        target_id = self._targets.recall(saved, add)
        self._file.keep_current()
        return target_id

    def remove(self, target_id: int) -> None:
        self._publish_held()
        self._targets.remove(target_id)
        self._file.keep_current()

    def close(self) -> None:
        """The last word on each target is LOST, so that nobody goes on steering by it."""
        self._publish_lost()
        self.inputs.destroy()
        self._transforms.destroy()
        self._clicks.destroy()
        self._detections.destroy()
        self._file.close()
        for timer in (self._watchdog, self._depth_wait, self._matching):
            self._node.destroy_timer(timer)

    def _match(self) -> None:
        self.inputs.match()
        self._detections.match()

    def _why_no_clicks(self) -> str:
        if self._settings.clicks == "never":
            return "clicks is set to never"
        if self._settings.clicks == "unless_seen" and self._targets.sees_a_target:
            return "a target is being followed; remove it first, or set clicks to always"
        return ""

    def _publish_held(self) -> None:
        tracked = self._newest
        if not (tracked and self._is_held):
            return
        self._is_held = False
        self._depth_wait.cancel()
        started = time.monotonic()
        header, taken_ns = tracked.header, self._taken_ns(tracked.snapshot.stamp_ns, tracked.arrival)
        if self._settings.use_arrival_time:
            header = Header(stamp=tracked.arrival.to_msg(), frame_id=header.frame_id)
        snapshot = self.geometry.locate(tracked.snapshot, header.frame_id, taken_ns)
        self._outputs.publish(snapshot, header, self._settings.world_frame)
        age = (self._node.get_clock().now().nanoseconds - taken_ns) / SECOND if taken_ns else math.nan
        self._outputs.publish_overlay(tracked.image, snapshot, tracked.header, self._clicks.first_corner)
        self._targets.settle()
        self._file.keep_current()
        self._diagnostics.note_snapshot(snapshot, is_frozen=self._targets.is_frozen)
        self._diagnostics.note_stamp(snapshot.stamp_ns, tracked.arrival.nanoseconds, self._settings.use_arrival_time)
        self._diagnostics.statistics.processed(age, tracked.duration + time.monotonic() - started)
        self._watchdog.reset()

    def _taken_ns(self, frame_stamp_ns: int, arrival: Time) -> int:
        return arrival.nanoseconds if self._settings.use_arrival_time else frame_stamp_ns

    def _subscribe(self) -> TrackerInputs:
        return TrackerInputs(self._node, self._settings, self.geometry, self._on_frames, self._on_depth)

    def _on_frames(self, messages: list[Any]) -> None:
        """Only the newest is tracked, and before it one in which the initial box was drawn."""
        used = 0
        for message in messages:
            self._restart_if_rewound(message)
            if message is messages[-1] or self._targets.awaits_first_frame:
                self._track(message)
                used += 1
        self._diagnostics.statistics.arrived([stamp_ns(message) for message in messages], used, len(messages) == QUEUE)

    def _restart_if_rewound(self, message: Any) -> None:
        box = self._settings.initial_box
        if box and self._targets.is_rewind(stamp_ns(message)) and self._node.get_parameter("use_sim_time").value:
            self._node.get_logger().info("The replay has started again, and so does the target in initial_box")
            self._targets.clear()
            self.select(box)

    def _track(self, message: Any) -> None:
        self._publish_held()
        arrival, arrival_ns = self._node.get_clock().now(), time.monotonic_ns()
        decode = functools.partial(self._decoder.decode, message)
        try:
            image = decode()
        except ValueError as error:
            self._diagnostics.note_bad_frame(error)
            return
        size, taken_ns = (image.shape[1], image.shape[0]), self._taken_ns(stamp_ns(message), arrival)
        snapshot = self._targets.update(
            image,
            stamp_ns(message),
            arrival_ns=arrival_ns,
            undecoded=(len(message.data), decode),
            focal_length=self.geometry.focal_length(*size),
            forecasts=self.geometry.forecast(taken_ns, message.header.frame_id, *size),
            settle=False,
        )
        self._clicks.note_frame(message.header.frame_id, snapshot.stamp_ns)
        duration = (time.monotonic_ns() - arrival_ns) / SECOND
        self._newest, self._is_held = Tracked(message.header, arrival, image, snapshot, arrival_ns, duration), True
        if snapshot.targets and self.geometry.expects_depth(snapshot.stamp_ns):
            self._watchdog.reset()
            self._depth_wait.reset()
        else:
            self._publish_held()

    def _on_depth(self) -> None:
        if self._newest and not self.geometry.expects_depth(self._newest.snapshot.stamp_ns):
            self._publish_held()

    def _publish_lost(self) -> None:
        self._publish_held()
        if not (newest := self._newest):
            return
        now = self._node.get_clock().now()
        snapshot = self._targets.without_frames(now.nanoseconds, time.monotonic_ns() - newest.arrival_ns)
        if snapshot.targets:
            header = Header(stamp=now.to_msg(), frame_id=newest.header.frame_id)
            self._outputs.publish(snapshot, header, self._settings.world_frame)
            # Or a viewer would go on showing a still target as tracked.
            self._outputs.publish_overlay(newest.image, snapshot, newest.header, self._clicks.first_corner)
        self._diagnostics.note_snapshot(snapshot, is_silent=True)
