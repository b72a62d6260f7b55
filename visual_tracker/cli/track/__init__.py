"""The options of `visual-tracker track`."""

from __future__ import annotations

import argparse
from pathlib import Path

from visual_tracker.cli.detections import add_detection_arguments
from visual_tracker.cli.options import count, frame_number
from visual_tracker.evaluation.tracker_options import add_tracker_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help="a video, a folder of images, a bag, a camera's number or device, a stream's URL, or 'demo'",
    )
    target = parser.add_mutually_exclusive_group()
    target.add_argument(
        "--box", metavar="X,Y,W,H", help="the target in the first frame: left, top, width and height in pixels"
    )
    target.add_argument("--select", action="store_true", help="drag the box in a window")
    target.add_argument("--target", type=Path, metavar="FILE", help="look for a saved target, or a picture of one")
    add_tracker_arguments(parser, several=True)
    parser.add_argument("--start", type=frame_number, default=0, metavar="N", help="the first frame, counted from 0")
    parser.add_argument("--frames", type=count, metavar="N", help="stop after this many frames")
    parser.add_argument(
        "--intensity-range",
        metavar="LOW,HIGH",
        help="the 16-bit values that become black and white (default: from the first frame)",
    )

    add_detection_arguments(parser)

    results = parser.add_argument_group("results", "With none of these, the CSV goes to standard output.")
    results.add_argument("--out", type=Path, metavar="CSV", help="write a row for each frame")
    results.add_argument("--video", type=Path, metavar="MP4", help="write the frames with the box drawn on them")
    results.add_argument(
        "--bag",
        type=Path,
        metavar="PATH",
        help="write the node's messages: a new folder, or NAME.mcap with the overlay",
    )

    bag = parser.add_argument_group("when SOURCE is a bag")
    bag.add_argument("--topic", help="the image topic, if there are several")
    bag.add_argument("--camera-info", metavar="TOPIC", help="for bearing and range (default: the image's sibling)")
    bag.add_argument(
        "--image-geometry", metavar="KIND", help="raw or rectified (default: rectified if the topic's name has 'rect')"
    )
    bag.add_argument("--depth", metavar="TOPIC", help="a depth image, for range")
    bag.add_argument("--target-height", metavar="METRES", help="for range without depth")
    bag.add_argument("--world-frame", metavar="FRAME", help="add position and velocity in this frame, by /tf")


def run(arguments: argparse.Namespace) -> int:
    from visual_tracker.cli.track.work import track

    return track(arguments)
