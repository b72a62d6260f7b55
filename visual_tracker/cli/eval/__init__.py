"""`visual-tracker eval`: its options. The work is in `work`, which is slow to import."""

from __future__ import annotations

import argparse
from pathlib import Path

from visual_tracker.cli.detections import add_detection_arguments
from visual_tracker.cli.options import small_count, words
from visual_tracker.evaluation.tracker_options import add_tracker_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a dataset, a sequence, a video or a bag")
    add_tracker_arguments(parser, several=True)
    parser.add_argument(
        "--boxes",
        action="append",
        default=[],
        metavar="[NAME=]PATH",
        help="also score another tracker's saved boxes: a file, a result bag, or a folder with one for each sequence",
    )

    footage = parser.add_argument_group("footage")
    footage.add_argument("--sequences", help="only these names, or patterns such as 'Jogging*'", **words())
    footage.add_argument("--skip", help="leave these out", **words())
    footage.add_argument("--topic", help="a bag's image topic, if it has several")
    truth = footage.add_mutually_exclusive_group()
    truth.add_argument("--truth", type=Path, metavar="FILE", help="the ground truth of a single video, bag or folder")
    truth.add_argument("--truth-topic", metavar="TOPIC", help="the topic of each bag that holds the true boxes")
    footage.add_argument("--attributes", type=Path, metavar="CSV", help="with the columns sequence and attributes")

    protocol = parser.add_argument_group("protocol")
    protocol.add_argument(
        "--protocol", choices=("one-pass", "multi-start", "disturbance", "people"), default="one-pass"
    )
    protocol.add_argument(
        "--starts", type=small_count, metavar="N", help="multi-start: runs on each sequence (default 4)"
    )
    protocol.add_argument(
        "--windows",
        help="disturbance: 125 frames from START; decoys come from windows of the same KIND (default: all, from 0)",
        **words("SEQUENCE:START[:KIND],..."),
    )
    protocol.add_argument(
        "--events",
        help="disturbance: of none, occlusion, darken, brighten, jump, exit, decoy, crossing, dropped (the default), "
        "and slow_cover, slow_plain_cover, roomy_box and absence",
        **words(),
    )
    protocol.add_argument("--orientations", help="disturbance: of plain, mirrored, reversed and both", **words())
    protocol.add_argument("--jump", type=float, metavar="SHARE", help="disturbance: of the width (default 0.3)")
    protocol.add_argument("--directions", help="people: of forward and backward (default both)", **words())

    add_detection_arguments(parser)

    results = parser.add_argument_group("results")
    results.add_argument("--json", type=Path, metavar="FILE", help="every figure and curve")
    results.add_argument("--csv", type=Path, metavar="FILE", help="a row for each tracker and sequence")
    results.add_argument("--report", type=Path, metavar="DIR", help="write DIR/index.html")
    results.add_argument("--save-boxes", type=Path, metavar="DIR", help="one-pass: write DIR/TRACKER/SEQUENCE.csv")

    running = parser.add_argument_group("running").add_mutually_exclusive_group()
    running.add_argument("--jobs", type=small_count, metavar="N", help="processes (default: one for each core)")
    running.add_argument("--scheduler", metavar="ADDRESS", help="hand the jobs to this Dask cluster")


def run(arguments: argparse.Namespace) -> int:
    from visual_tracker.cli.eval.work import evaluate

    return evaluate(arguments)
