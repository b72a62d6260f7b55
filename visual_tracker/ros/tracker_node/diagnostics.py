"""The tracker node's health, on /diagnostics and in the log."""

from __future__ import annotations

import math
import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import Header

from visual_tracker.ros.common.endpoints import advertise
from visual_tracker.ros.tracker_node.inputs import TrackerInputs, large_frames_advice
from visual_tracker.ros.tracker_node.stamp_offsets import stamp_problem
from visual_tracker.stamps import SECOND
from visual_tracker.targets import Snapshot
from visual_tracker.targets.stream.freezes import FROZEN
from visual_tracker.targets.stream.statistics import Rates, StreamStatistics

PERIOD = 1.0
FIRST_FRAME_PATIENCE = 2.0
"""Seconds that discovery may take before the lack of frames is worth a warning."""

MISSING_SHARE = 0.05
REPEAT_AFTER = 20.0
"""Seconds before the log repeats a warning of one kind."""


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = advertise(node, DiagnosticArray, "/diagnostics", 10)
        self._warned_at: dict[str, float] = {}
        self.restart()

    def restart(self) -> None:
        self._started = time.monotonic()
        self.statistics = StreamStatistics(self._started)
        self._snapshot: Snapshot | None = None
        self._is_silent, self._is_frozen = True, False
        self._bad_frame = self._stamp_problem = ""
        self._offset = math.nan

    def note_snapshot(self, snapshot: Snapshot, is_silent: bool = False, is_frozen: bool = False) -> None:
        """Logs each change of a target's state."""
        before = {target.id: target.result.state for target in self._snapshot.targets} if self._snapshot else {}
        for target in snapshot.targets:
            if before.get(target.id) is not target.result.state:
                self._node.get_logger().info(f"Target {target.id}: {target.status}")
        self._snapshot, self._is_silent, self._is_frozen = snapshot, is_silent, is_frozen
        if is_frozen:
            self._warn("frozen", FROZEN)

    def note_stamp(self, stamp_ns: int, arrival_ns: int, uses_arrival: bool) -> None:
        """A period's least offset is kept, as the others include a wait for this node."""
        offset = (arrival_ns - stamp_ns) / SECOND
        if math.isnan(self._offset) or abs(offset) < abs(self._offset):
            self._offset = offset
            self._stamp_problem = "" if uses_arrival and arrival_ns else stamp_problem(stamp_ns, arrival_ns)

    def note_bad_frame(self, error: ValueError) -> None:
        self.statistics.malformed += 1
        self._bad_frame = f"Dropping malformed frames: {error}"
        self._warn("malformed", self._bad_frame)

    def report(self, inputs: TrackerInputs | None, tracker: str) -> None:
        """`inputs` is None while the node is not active."""
        rates = self.statistics.close_period(time.monotonic())
        level, message = self._health(inputs, rates) if inputs else (DiagnosticStatus.OK, "Not active")
        self._bad_frame, offset, self._offset = "", self._offset, math.nan
        primary = self._snapshot and self._snapshot.primary
        values = {
            "state": primary.result.state.name if primary else "no primary target",
            "tracker": tracker,
            "targets": len(self._snapshot.targets) if self._snapshot else 0,
            "world frame": (inputs.geometry.world.problem or inputs.geometry.world.frame) if inputs else "",
            "input rate (Hz)": f"{rates.input_rate:.1f}",
            "output rate (Hz)": f"{rates.processed_rate:.1f}",
            "frames skipped": self.statistics.skipped,
            "frames missing": self.statistics.missing,
            "frames malformed": self.statistics.malformed,
            "frame age (ms)": f"{rates.frame_age * 1000:.1f}",
            "stamp offset (ms)": f"{offset * 1000:.1f}",
            "processing time (ms)": f"{rates.processing_time * 1000:.1f}",
        }
        status = DiagnosticStatus(
            level=level,
            name=f"{self._node.get_fully_qualified_name().lstrip('/')}: tracking",
            message=message,
            hardware_id=inputs.image.topic if inputs else "",
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        self._publisher.publish(
            DiagnosticArray(header=Header(stamp=self._node.get_clock().now().to_msg()), status=[status])
        )

    def _health(self, inputs: TrackerInputs, rates: Rates) -> tuple[bytes, str]:
        topic = inputs.image.topic
        if self._bad_frame:
            return DiagnosticStatus.ERROR if self._is_silent else DiagnosticStatus.WARN, self._bad_frame
        if self._is_silent:
            if self._snapshot is None and time.monotonic() - self._started < FIRST_FRAME_PATIENCE:
                return DiagnosticStatus.WARN, f"Waiting for the first frame on {topic}"
            message = f"No frames on {topic}. {inputs.why_no_frames()}"
            return DiagnosticStatus.ERROR, self._warn(f"silent {bool(inputs.image.publishers)}", message)
        if self._is_frozen:
            return DiagnosticStatus.ERROR, FROZEN
        if rates.missing_rate > max(MISSING_SHARE * rates.input_rate, 1 / PERIOD + 0.5):
            share = rates.missing_rate / (rates.missing_rate + rates.input_rate)
            other_cause = "" if inputs.image.is_best_effort else "The camera may drop them. Also, on a busy computer, "
            message = f"{share:.0%} of the frames on {topic} are missing, by their stamps. {other_cause}"
            message += large_frames_advice()
            return DiagnosticStatus.WARN, self._warn("missing", message)
        if inputs.geometry.problem:
            return DiagnosticStatus.WARN, self._warn("geometry", f"No range: {inputs.geometry.problem}")
        primary = self._snapshot and self._snapshot.primary
        if primary and (missing := inputs.missing_for_range()):
            return DiagnosticStatus.WARN, self._warn("range", missing)
        if primary and not primary.claimed:
            return DiagnosticStatus.WARN, primary.status
        if self._stamp_problem:
            return DiagnosticStatus.WARN, self._warn("stamps", self._stamp_problem)
        if primary and inputs.geometry.world.is_faulty:
            return DiagnosticStatus.WARN, self._warn("world", inputs.geometry.world.problem)
        return DiagnosticStatus.OK, primary.status if primary else "No primary target"

    def _warn(self, kind: str, message: str) -> str:
        # rclpy throttles by the calling line, and by a clock that a simulation can stop.
        now = time.monotonic()
        if now - self._warned_at.get(kind, -REPEAT_AFTER) >= REPEAT_AFTER:
            self._warned_at[kind] = now
            self._node.get_logger().warning(message)
        return message
