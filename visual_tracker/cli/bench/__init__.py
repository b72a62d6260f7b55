"""`visual-tracker bench`: its options. The work is in `work`, which is slow to import."""

from __future__ import annotations

import argparse
from pathlib import Path

from visual_tracker.cli.options import count, words
from visual_tracker.evaluation.tracker_options import add_tracker_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="annotated footage to time on, in place of generated scenes"
    )
    add_tracker_arguments(parser, several=True)
    parser.add_argument("--no-baselines", action="store_true", help="do not add OpenCV's trackers and NanoTrack")
    parser.add_argument(
        "--frames",
        type=count,
        default=100,
        metavar="N",
        help="updates with the target, and again without (default 100)",
    )
    parser.add_argument("--sizes", help="of generated scenes (default 320x240,640x480,1920x1080)", **words("WxH,..."))
    parser.add_argument("--sequences", help="of the footage, only these", **words())
    parser.add_argument("--topic", help="a bag's image topic, if it has several")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the figures")


def run(arguments: argparse.Namespace) -> int:
    from visual_tracker.cli.bench.work import bench

    return bench(arguments)
