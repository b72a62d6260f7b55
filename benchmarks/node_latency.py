"""The time from publishing an image to receiving its box; also under overload, and the CPU used while idle.

scripts/with-ros python3 benchmarks/node_latency.py 640x480 1280x720 overload idle
"""

import sys
import time
from pathlib import Path

import numpy as np
from node_bench import EIGHT_TARGETS, HD, VGA, cpu_seconds, loop, new_parser, print_row, raw_messages, run_parts, stream
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image

from support.tracker_rig import Rig, camera_info

RATE = 30
OVERLOAD_RATE = 200
REFERENCE = Path(__file__).with_name("reference_node.py")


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


PARTS = {
    "640x480": lambda *arguments: latency(*arguments, VGA),
    "1280x720": lambda *arguments: latency(*arguments, HD),
    "overload": overload,
    "idle": idle,
}


def main():
    parser = new_parser(__doc__)
    parser.add_argument("--reliability", choices=("reliable", "best_effort"), default="reliable", help="the camera's")
    parser.add_argument("--seconds", type=float, default=10.0, help="of each measurement")
    run_parts(parser, PARTS)


if __name__ == "__main__":
    main()
