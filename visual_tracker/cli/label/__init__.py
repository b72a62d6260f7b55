"""The options of `visual-tracker label`."""

from __future__ import annotations

import argparse
from pathlib import Path

from visual_tracker.evaluation.tracker_options import add_tracker_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a video, a folder of images or a bag")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="the labels, as CSV; one that exists is resumed"
    )
    parser.add_argument("--topic", help="a bag's image topic, if it has several")
    add_tracker_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from visual_tracker.cli.label.work import label

    return label(arguments)
