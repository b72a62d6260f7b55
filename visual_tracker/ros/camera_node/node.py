"""camera_node: publishes a camera, a stream, a video, an image folder or the demo scene."""

from __future__ import annotations

import sys
import threading
import time

from rclpy.node import Node
from rclpy.time import Time
from std_msgs.msg import Header

from visual_tracker.media.frames import FrameSource
from visual_tracker.media.sources.capture import LiveSource
from visual_tracker.media.sources.opening import open_source
from visual_tracker.ros.camera_node.outputs import CameraOutputs
from visual_tracker.ros.camera_node.settings import CameraSettings
from visual_tracker.ros.common.parameters import NodeParameters
from visual_tracker.ros.common.running import run_node
from visual_tracker.ros.common.sim_time import read_clock
from visual_tracker.stamps import DEFAULT_RATE
from visual_tracker.threads import limit_opencv_threads
from visual_tracker.vision.arrays import Image

RETRY_PAUSE = 1.0
"""Seconds, as are the rest."""
SUBSCRIBER_POLL = 0.02
SETTLE = 0.3
"""Discovery reaches the two ends at different times, and a last frame may have to be sent again."""
STOP_WAIT = 0.2
"""Connecting to a stream cannot be interrupted, and Ctrl-C does not wait for it."""


class CameraNode(Node):
    """Reading blocks, so it has a thread of its own, while the executor answers for the parameters."""

    def __init__(self) -> None:
        super().__init__("camera")
        self._settings = NodeParameters(self, CameraSettings).current
        self._outputs = CameraOutputs(self, self._settings)
        self._source: FrameSource | None = None
        self._error: Exception | None = None
        self._stop = threading.Event()
        self._finished = self.create_guard_condition(self._exit)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def close(self) -> None:
        self._stop.set()
        if self._source and self._source.live:
            self._source.close()
        self._reader.join(STOP_WAIT)

    def _exit(self) -> None:
        if self._error:
            raise self._error
        sys.exit()

    def _read(self) -> None:
        try:
            self._source = self._open()
            if self._source:
                with self._source as source:
                    self.get_logger().info(f"Publishing {source.name} on {self._outputs.topic}")
                    if isinstance(source, LiveSource):
                        self._relay(source)
                    else:
                        self._play(source)
        except Exception as error:
            self._error = error
        if not self._stop.wait(SETTLE):
            self._finished.trigger()

    def _open(self) -> FrameSource | None:
        mode = self._settings.capture_mode(self._outputs.calibration)
        while not self._stop.is_set():
            try:
                return open_source(self._settings.source, warn=self._warn, mode=mode)
            except OSError as error:
                if not self._settings.may_appear_later:
                    raise
                self.get_logger().error(f"{error}; trying again", throttle_duration_sec=30)
                self._stop.wait(RETRY_PAUSE)
        return None

    def _warn(self, message: str) -> None:
        self.get_logger().warning(message)

    def _relay(self, source: LiveSource) -> None:
        if source.unmet:
            self._warn(f"{source.name} gives {source.unmet}. List its modes with: v4l2-ctl --list-formats-ext")
        for frame in source:
            self._publish(frame.image, age_ns=time.time_ns() - frame.stamp_ns)

    def _play(self, source: FrameSource) -> None:
        if self._outputs.subscribers < self._settings.subscribers:
            self.get_logger().info("Waiting for a subscriber")
        while self._outputs.subscribers < self._settings.subscribers:
            if self._stop.wait(SUBSCRIBER_POLL):
                return
        period = 1 / (self._settings.rate or source.rate or DEFAULT_RATE)
        due, count = time.monotonic() + SETTLE, 0
        while not count or self._settings.loop:
            for frame in source:
                if self._stop.wait(due - time.monotonic()):
                    return
                # After a stall, a burst of late frames would only be skipped by the tracker.
                due = max(due + period, time.monotonic() + period / 2)
                self._publish(frame.image)
                count += 1
            if not count:
                raise ValueError(f"{source.name} has no readable frame")
        self.get_logger().info(f"Finished after {count} frames")

    def _publish(self, image: Image, age_ns: int = 0) -> None:
        read_clock(self)
        stamp = Time(nanoseconds=max(self.get_clock().now().nanoseconds - age_ns, 0))
        self._outputs.publish(image, Header(stamp=stamp.to_msg(), frame_id=self._settings.frame_id))


def main() -> int:
    limit_opencv_threads()
    return run_node(CameraNode)
