"""scripts/demo: runs camera_node and tracker_node on the demo scene, prints what the tracker says, and films it."""

from __future__ import annotations

import argparse
import contextlib
import functools
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ament_index_python import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from sensor_msgs.msg import Image

from visual_tracker.media import demo
from visual_tracker.media.decoding import ImageDecoder, stamp_ns
from visual_tracker.media.video import VideoWriter
from visual_tracker.msg import InterferenceStatusArray, TargetBoxArray
from visual_tracker.outputs import atomic_output
from visual_tracker.ros.common.domains import private_domain
from visual_tracker.ros.common.large_frames import profile_environment
from visual_tracker.ros.common.running import run_node
from visual_tracker.stamps import SECOND
from visual_tracker.trackers import DEFAULT_TRACKER, TRACKER_NAMES, State
from visual_tracker.trackers.result import CAUSES

START_TIMEOUT = 60.0
"""Seconds, as is the next."""
POLL_PERIOD = 0.05
QUEUE = 100


class Finished(Exception):
    """The scene has played to its end."""


class Demo(Node):
    def __init__(self, tracker: str, video: VideoWriter, processes: contextlib.ExitStack) -> None:
        super().__init__("demo")
        self._video, self._decoder = video, ImageDecoder()
        self._halves: dict[int, list[TargetBoxArray | InterferenceStatusArray | None]] = {}
        self._first_stamp_ns, self._status, self._answered, self._filmed, self._filmed_before = 0, "", 0, 0, 0
        for half, (kind, topic) in enumerate(((TargetBoxArray, "targets"), (InterferenceStatusArray, "interference"))):
            self.create_subscription(kind, f"tracker/{topic}", functools.partial(self._pair, half), QUEUE)
        self.create_subscription(Image, "tracker/overlay", self._film, QUEUE)
        box = ",".join(map(str, demo.FIRST_BOX))
        # The scene's end is not a loss to report.
        parameters = f"tracker:={tracker}", f"initial_box:={box}", "frame_timeout:=10"
        self._tracker = processes.enter_context(_running("tracker_node", *parameters))
        self._camera: subprocess.Popen[bytes] | None = None
        self._processes = processes
        self.create_subscription(DiagnosticArray, "/diagnostics", self._start_camera, 1)
        self._deadline = time.monotonic() + START_TIMEOUT
        self.create_timer(POLL_PERIOD, self._supervise)

    def _start_camera(self, _: DiagnosticArray) -> None:
        """Only once the tracker is heard here, or the scene's beginning could go unfilmed."""
        self._camera = self._camera or self._processes.enter_context(_running("camera_node"))

    def _supervise(self) -> None:
        if self._tracker.poll() is not None or (self._camera and self._camera.poll()):
            raise OSError("a node has failed; its message is above")
        if not self._filmed and time.monotonic() > self._deadline:
            raise OSError("the nodes do not hear each other; does a firewall block UDP on this computer?")
        is_idle, self._filmed_before = self._filmed == self._filmed_before, self._filmed
        if self._filmed and is_idle and self._camera and self._camera.poll() == 0:
            print(f"The tracker answered {self._answered} of {demo.FRAME_COUNT} frames.")
            raise Finished

    def _seconds(self, message: Any) -> float:
        self._first_stamp_ns = self._first_stamp_ns or stamp_ns(message)
        return (stamp_ns(message) - self._first_stamp_ns) / SECOND

    def _film(self, overlay: Image) -> None:
        """A picture is repeated for the frames that a busy computer skipped, so that the video keeps time."""
        image = self._decoder.decode(overlay)
        for _ in range(max(round(self._seconds(overlay) * demo.RATE) - self._filmed, 1)):
            self._video.write(image)
            self._filmed += 1

    def _pair(self, half: int, message: TargetBoxArray | InterferenceStatusArray) -> None:
        halves = self._halves.setdefault(stamp_ns(message), [None, None])
        halves[half] = message
        if all(halves):
            self._report(*self._halves.pop(stamp_ns(message)))

    def _report(self, boxes: TargetBoxArray, interference: InterferenceStatusArray) -> None:
        self._answered += 1
        for target, flags in zip(boxes.targets, interference.statuses, strict=True):
            status = f"{State(target.state).name:<10} {', '.join(name for name in CAUSES if getattr(flags, name))}"
            if status != self._status:
                self._status = status
                print(f"{self._seconds(boxes):5.2f} s  {status}".rstrip(), flush=True)


@contextlib.contextmanager
def _running(executable: str, *parameters: str) -> Iterator[subprocess.Popen[bytes]]:
    command = [f"{get_package_prefix('visual_tracker')}/lib/visual_tracker/{executable}", "--ros-args"]
    command += ["--log-level", "error", *(word for parameter in parameters for word in ("-p", parameter))]
    # In a session of its own, so that Ctrl-C reaches it only from here, and is not taken for its failure.
    with subprocess.Popen(command, start_new_session=True) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGTERM)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/demo", description="Run the camera and the tracker on a demo scene.")
    parser.add_argument("--tracker", choices=TRACKER_NAMES, default=DEFAULT_TRACKER)
    parser.add_argument("--video", type=Path, default="demo.mp4", help="where to save the overlay (%(default)s)")
    options = parser.parse_args()
    print(f"Following a flying saucer with {options.tracker}: past a chimney, through dim light and a camera jerk.")
    try:
        with (
            private_domain(),
            atomic_output(options.video) as draft,
            VideoWriter(draft, demo.RATE) as video,
            contextlib.ExitStack() as processes,
            contextlib.suppress(Finished),
        ):
            # Without it, a busy computer loses most frames, though they are reliable.
            os.environ.update(profile_environment(say=print))
            # It returns only after a failure or Ctrl-C, when the half-made video is dropped.
            sys.exit(run_node(lambda: Demo(options.tracker, video, processes)) or 128 + signal.SIGINT)
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    print(f"Saved {options.video.absolute()}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
