"""What the node's benchmarks share. They drive it as its tests do, from a second process over DDS."""

import argparse
import contextlib
import os
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from std_msgs.msg import Header
from visual_tracker.msg import TargetBox, TargetBoxArray

from support import harness, photo_stage, tracker_rig
from visual_tracker.media.decoding import stamp_ns
from visual_tracker.ros.common.image_messages import raw_message
from visual_tracker.ros.common.large_frames import PROFILE, profile_variable
from visual_tracker.trackers import DEFAULT_TRACKER
from visual_tracker.vision.boxes import Box

DISCOVERY = 0.3
LAST_ANSWER_PATIENCE = 2.0
LOOP_FRAMES = 40
VGA, HD, UHD = (640, 480), (1280, 720), (3840, 2160)
ONE_TARGET = [(200, 200, 70, 80)]
EIGHT_TARGETS = [(30 + 150 * column, 100 + 200 * row, 70, 80) for row in range(2) for column in range(4)]


@contextlib.contextmanager
def graphs():
    """Gives a maker of graphs, with the Fast DDS profile that the launch file sets."""
    os.environ[profile_variable()] = str(PROFILE)

    @contextlib.contextmanager
    def new_graph():
        with tempfile.TemporaryDirectory() as folder, harness.Graph(context, Path(folder), shows_logs=False) as graph:
            yield graph

    with harness.private_domain() as context:
        yield new_graph


def new_parser(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tracker", default=DEFAULT_TRACKER)
    return parser


def run_parts(parser, parts):
    """Run those that the command line names. Each is a function of a maker of graphs and the options."""
    parser.add_argument("parts", nargs="+", choices=parts)
    options = parser.parse_args()
    with graphs() as new_graph:
        for part in options.parts:
            parts[part](new_graph, options)
            print()


def loop(size, starts=None, frames=LOOP_FRAMES):
    """Pictures to be shown round and round, and the boxes in the first. `starts` are those of a 640x480 frame."""
    zoom = size[1] / 480
    starts = [Box(*start).rescaled(zoom, zoom) for start in starts or ONE_TARGET]
    return [
        photo_stage.render(*(photo_stage.swaying(index, start, frames * zoom, frames) for start in starts), size=size)
        for index in range(frames)
    ], starts


def raw_messages(pictures):
    return [raw_message(picture, Header()) for picture in pictures]


class Timings(NamedTuple):
    milliseconds: np.ndarray
    """For each frame, from just before `publish` to its answer; NaN if none came."""
    claimed: int
    """The answers in which no target was lost."""


def stream(graph, inputs, count, rate):
    """Publish `count` times. `inputs` are pairs of a publisher and the messages that it goes through, in order."""
    stamps, answers, claims = [], {}, []

    def publish():
        index = len(stamps)
        stamps.append(time.time_ns())
        for publisher, messages in inputs:
            message = messages[index % len(messages)]
            message.header = tracker_rig.header(stamps[-1])
            publisher.publish(message)

    def note(answer):
        answers[stamp_ns(answer)] = (time.time_ns() - stamp_ns(answer)) / 1e6
        claims.append(all(target.state != TargetBox.LOST for target in answer.targets))

    subscription = graph.node.create_subscription(TargetBoxArray, "tracker/targets", note, 100)
    graph.spin(DISCOVERY)
    timer = graph.node.create_timer(1 / rate, publish)
    graph.wait_until(lambda: len(stamps) == count, "the frames to be sent", timeout=harness.PATIENCE + count / rate)
    graph.node.destroy_timer(timer)
    deadline = time.monotonic() + LAST_ANSWER_PATIENCE
    graph.wait_until(lambda: stamps[-1] in answers or time.monotonic() > deadline)
    graph.node.destroy_subscription(subscription)
    return Timings(np.array([answers.get(stamp, np.nan) for stamp in stamps]), sum(claims))


def cpu_seconds(process):
    """Of all its threads."""
    tasks = Path(f"/proc/{process.pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def resident_megabytes(process):
    """Without the pages of files and of DDS's shared memory, which are of a fixed size and fill slowly."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
    return int(status["RssAnon"].split()[0]) * 1024 / 1e6


def print_row(*cells):
    print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)
