"""The time from publishing an image to receiving its box; also under overload, and the CPU used while idle.

scripts/with-ros python3 benchmarks/node_latency.py 640x480 1280x720 overload idle transforms
"""

import sys
import time
from pathlib import Path

import numpy as np
from node_bench import (
    EIGHT_TARGETS,
    HD,
    LOOP_FRAMES,
    VGA,
    cpu_seconds,
    loop,
    new_parser,
    print_row,
    raw_messages,
    run_parts,
    stream,
)
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image

from support.tracker_rig import Rig, camera_info
from support.world import Robot
from support.world.nodes import OWN_TRANSFORMS, Broadcaster
from support.world.robot import HEAD_FRAME

RATE = 30
OVERLOAD_RATE = 200
REFERENCE = Path(__file__).with_name("reference_node.py")
TRANSFORM_SENDER = Path(__file__).with_name("transform_sender.py")


def latency(new_graph, options, size):
    pictures, (box,) = loop(size)
    frames, box = raw_messages(pictures), ",".join(map(str, box))
    qos = QoSProfile(depth=5, reliability=ReliabilityPolicy[options.reliability.upper()])
    print_row("Frame", "Node", "Answered (%)", "Median (ms)", "95th percentile (ms)", "CPU (% of a core)")
    for kind in ("empty", options.tracker, "csrt"):
        with new_graph() as graph:
            if kind == options.tracker:
                node = graph.start("tracker_node", {"tracker": kind, "initial_box": box})
            else:
                namespace = ["--ros-args", "-r", f"__ns:={graph.namespace}"]
                node = graph.run([sys.executable, REFERENCE, kind, options.reliability, box, *namespace])
            info = graph.publisher(CameraInfo, "camera_info", qos), [camera_info(size)]
            camera = graph.publisher(Image, "image", qos)
            graph.wait_until(camera.get_subscription_count, "the node to subscribe")
            cpu = cpu_seconds(node)
            times, _ = stream(graph, [info, (camera, frames)], round(options.seconds * RATE), RATE)
            load = (cpu_seconds(node) - cpu) / options.seconds
            figures = 100 * np.isfinite(times).mean(), *np.nanpercentile(times, (50, 95)), 100 * load
            print_row(f"{size[0]}x{size[1]}", kind, *figures)


def overload(new_graph, options):
    pictures, boxes = loop(VGA, EIGHT_TARGETS)
    with new_graph() as graph:
        rig = Rig(graph, {"tracker": options.tracker})
        for box in boxes:
            rig.select(box, add=True)
        count = round(options.seconds * OVERLOAD_RATE)
        times, _ = stream(graph, [(rig.camera, raw_messages(pictures))], count, OVERLOAD_RATE)
    print_row(f"Eight targets at {OVERLOAD_RATE} Hz", "Answered (%)", "Median age (ms)", "Greatest age (ms)")
    for index, part in enumerate(np.array_split(times, 4)):
        print_row(f"quarter {index + 1}", 100 * np.isfinite(part).mean(), np.nanmedian(part), np.nanmax(part))


def idle(new_graph, options):
    pictures, (box,) = loop(VGA)
    print_row("Idle", "CPU (% of a core)")
    with new_graph() as graph:
        rig = Rig(graph, {"tracker": options.tracker, "initial_box": list(box), "frame_timeout": 0.5})
        for case in ("before the first frame", "after the camera has stopped"):
            cpu, start = cpu_seconds(rig.node), time.monotonic()
            graph.spin(options.seconds)
            print_row(case, 100 * (cpu_seconds(rig.node) - cpu) / (time.monotonic() - start))
            rig.show(pictures[0])


def transforms(new_graph, options):
    """With and without /tf, by turns. The target has a range, so that the filter and its outputs count too."""
    pictures, (box,) = loop(VGA)
    frames, robot, rounds = raw_messages(pictures), Robot(), {False: [], True: []}
    with new_graph() as graph:
        rig = Rig(
            graph, {"tracker": options.tracker, "initial_box": list(box), "target_height": 0.3}, remap=OWN_TRANSFORMS
        )
        inputs = [(rig.connect(CameraInfo, "camera_info"), [camera_info(VGA)]), (rig.camera, frames)]
        Broadcaster(graph).send([(HEAD_FRAME, "optical", robot.fixed_links()[0][2])])
        for is_busy in [False, True] * 3:
            sender = is_busy and graph.run(
                [sys.executable, TRANSFORM_SENDER, "--ros-args", "-r", f"__ns:={graph.namespace}"]
            )
            if sender:
                graph.wait_for_log(sender, "sending")
            cpu, start = cpu_seconds(rig.node), time.monotonic()
            times, _ = stream(
                graph, inputs, LOOP_FRAMES * max(round(options.seconds * RATE / 3 / LOOP_FRAMES), 1), RATE
            )
            rounds[is_busy].append(
                (np.nanmedian(times), 100 * (cpu_seconds(rig.node) - cpu) / (time.monotonic() - start))
            )
            if sender:
                rig.diagnosis(lambda _, values: values["world frame"] == "odom")
                sender.interrupt()
    print_row("/tf", "Median (ms)", "CPU (% of a core)")
    for is_busy, figures in rounds.items():
        latency, load = np.median(figures, axis=0)
        print_row("200 Hz" if is_busy else "silent", f"{latency:.2f}", load)


PARTS = {
    "640x480": lambda *arguments: latency(*arguments, VGA),
    "1280x720": lambda *arguments: latency(*arguments, HD),
    "overload": overload,
    "idle": idle,
    "transforms": transforms,
}


def main():
    parser = new_parser(__doc__)
    parser.add_argument("--reliability", choices=("reliable", "best_effort"), default="reliable", help="the camera's")
    parser.add_argument("--seconds", type=float, default=10.0, help="of each measurement")
    run_parts(parser, PARTS)


if __name__ == "__main__":
    main()
