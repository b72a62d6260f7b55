"""What each of the node's features costs, on small and large frames, and how soon the node answers after starting.

scripts/with-ros python3 benchmarks/node_features.py encodings features start-up fast-clock
"""

import functools
import time

import cv2
import numpy as np
from node_bench import (
    EIGHT_TARGETS,
    UHD,
    VGA,
    cpu_seconds,
    loop,
    new_parser,
    print_row,
    raw_messages,
    run_parts,
    stream,
)
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header
from visual_tracker.msg import TargetBoxArray
from visualization_msgs.msg import MarkerArray

from support.camera_encodings import encoded, image_message
from support.tracker_rig import Rig, camera_info
from visual_tracker.media.decoding import ENCODINGS
from visual_tracker.ros.common.image_messages import jpeg_message

SIZES = {"640x480": VGA, "1920x1080": (1920, 1080), "3840x2160": UHD}
PIXEL_RATE = 40e6
"""A second. Large frames are sent more slowly, so that each is timed by itself."""

PICTURES = 6
FRAME_SIZED = [(8, 8, 620, 460)]
START_UPS = 5
TICKS = 5000
COLUMNS = ("Answered (%)", "Claimed (%)", "Median (ms)", "CPU a frame (ms)", "set_target (ms)")


def measure(rig, options, frames, boxes, companions=()):
    """The figures of COLUMNS."""
    rig.show(frames[0], time.time_ns())
    rig.select(boxes[0])  # The first call also pays for discovery.
    rig.remove()
    start = time.perf_counter()
    for box in boxes:
        assert rig.select(box, add=True).success
    selecting = 1000 * (time.perf_counter() - start) / len(boxes)
    rate = min(30, PIXEL_RATE / np.prod(SIZES[options.size]))
    cpu = cpu_seconds(rig.node)
    times, claimed = stream(rig.graph, [(rig.camera, frames), *companions], options.frames, rate)
    cost = 1000 * (cpu_seconds(rig.node) - cpu) / options.frames
    return 100 * np.isfinite(times).mean(), 100 * claimed / options.frames, np.nanmedian(times), cost, selecting


def encodings(new_graph, options):
    pictures, boxes = loop(SIZES[options.size], frames=PICTURES)
    print_row(f"Encoding, {options.size}", *COLUMNS)
    with new_graph() as graph:
        rig = Rig(graph, {"tracker": options.tracker})
        for name in options.only or ENCODINGS:
            print_row(name, *measure(rig, options, [encoded(picture, name) for picture in pictures], boxes))


def jpeg(rig, pictures):
    rig.set("image_transport", "compressed")
    rig.plug_in("image/compressed")
    return [jpeg_message(picture, Header()) for picture in pictures], []


def png(rig, pictures):
    frames, _ = jpeg(rig, pictures)
    for frame, picture in zip(frames, pictures, strict=True):
        frame.format, frame.data = "png", image_message(cv2.imencode(".png", picture)[1].reshape(1, -1), "").data
    return frames, []


def plain(rig, pictures):
    return raw_messages(pictures), []


def watched(rig, pictures, message_type, topic):
    """Someone subscribes to an output."""
    rig.graph.node.create_subscription(message_type, topic, lambda _: None, 1, raw=True)
    return plain(rig, pictures)


def height_range(rig, pictures):
    rig.set("target_height", 1.0)
    frames, _ = watched(rig, pictures, MarkerArray, "tracker/markers")
    return frames, [(rig.connect(CameraInfo, "camera_info"), [camera_info(pictures[0].shape[1::-1])])]


def depth_range(rig, pictures, encoding, metres):
    frames, companions = height_range(rig, pictures)
    depth = image_message(np.full(pictures[0].shape[:2], metres), encoding)
    return frames, [*companions, (rig.connect(Image, "depth"), [depth])]


FEATURES = {
    "plain": (plain, None),
    "frame-sized": (plain, FRAME_SIZED),
    "eight-targets": (plain, EIGHT_TARGETS),
    "jpeg": (jpeg, None),
    "png": (png, None),
    "overlay": (functools.partial(watched, message_type=Image, topic="tracker/overlay"), None),
    "jpeg-overlay": (
        functools.partial(watched, message_type=CompressedImage, topic="tracker/overlay/compressed"),
        None,
    ),
    "height-range": (height_range, None),
    "depth-16UC1": (functools.partial(depth_range, encoding="16UC1", metres=np.uint16(2000)), None),
    "depth-32FC1": (functools.partial(depth_range, encoding="32FC1", metres=np.float32(2)), None),
}


def features(new_graph, options):
    print_row(f"Feature, {options.size}", *COLUMNS)
    for name in options.only or FEATURES:
        prepare, starts = FEATURES[name]
        pictures, boxes = loop(SIZES[options.size], starts, PICTURES)
        with new_graph() as graph:
            rig = Rig(graph, {"tracker": options.tracker})
            frames, companions = prepare(rig, pictures)
            print_row(name, *measure(rig, options, frames, boxes, companions))


def start_up(new_graph, options):
    pictures, (box,) = loop(VGA, frames=PICTURES)
    (frame,) = raw_messages(pictures[:1])
    print_row("Camera", "First box, median (s)", "First box, slowest (s)", "Ctrl-C, slowest (s)")
    for name, qos in (("reliable", 5), ("best effort", qos_profile_sensor_data)):
        starting, ending = [], []
        for _ in range(START_UPS):
            with new_graph() as graph:
                results, camera = graph.record(TargetBoxArray, "tracker/targets"), graph.publisher(Image, "image", qos)
                graph.node.create_timer(1 / 30, functools.partial(camera.publish, frame))
                start = time.perf_counter()
                node = graph.start("tracker_node", {"tracker": options.tracker, "initial_box": list(box)})
                graph.wait_until(results.__len__, "the first box")
                starting.append(time.perf_counter() - start)
                assert node.interrupt() == 0
                ending.append(time.perf_counter() - start - starting[-1])
        print_row(name, *(f"{seconds:.2f}" for seconds in (np.median(starting), max(starting), max(ending))))


def fast_clock(new_graph, _):
    """An idle node under a simulator's 1 kHz /clock."""
    print_row("Node", "Ticks a second", "Share of a core (%)")
    for executable in ("tracker_node", "follow_node", "camera_node"):
        with new_graph() as graph:
            clock, node = graph.publisher(Clock, "/clock"), graph.start(executable, {"use_sim_time": True})
            graph.wait_until(clock.get_subscription_count, "the node")
            graph.spin(2)
            used, start = cpu_seconds(node), time.monotonic()
            for tick in range(TICKS):
                clock.publish(Clock(clock=Time(seconds=tick / 1000).to_msg()))
                time.sleep(max(start + tick / 1000 - time.monotonic(), 0))
            seconds = time.monotonic() - start
            print_row(executable, TICKS / seconds, 100 * (cpu_seconds(node) - used) / seconds)


PARTS = {"encodings": encodings, "features": features, "start-up": start_up, "fast-clock": fast_clock}


def main():
    parser = new_parser(__doc__)
    parser.add_argument("--size", choices=SIZES, default="640x480")
    parser.add_argument("--frames", type=int, default=30, help="of each measurement")
    parser.add_argument("--only", nargs="+", choices=[*ENCODINGS, *FEATURES], metavar="NAME", help="these rows")
    run_parts(parser, PARTS)


if __name__ == "__main__":
    main()
