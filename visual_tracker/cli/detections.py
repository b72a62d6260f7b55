"""The options by which `track` and `eval` are given a detector's boxes."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from visual_tracker.evaluation.detections import Detector

ROBOT_RATE, ROBOT_DELAY = 5.0, 0.1
"""Hz and seconds: the people protocol's detector."""


def add_detection_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("a detector's boxes")
    group.add_argument(
        "--detections", metavar="TOPIC_OR_FILE", help="a bag's topic, or a MOT file: det/det.txt is each sequence's own"
    )
    group.add_argument("--detection-rate", type=float, metavar="HZ", help="at most; 0 for all (default; people: 5)")
    group.add_argument("--detection-delay", type=float, metavar="SECONDS", help="up to 1 (default 0; people: 0.1)")


def chosen_detector(arguments: argparse.Namespace, as_robot: bool = False) -> Detector | None:
    from visual_tracker.evaluation.detections import Detector  # Too slow to import for --help.

    rate, delay = arguments.detection_rate, arguments.detection_delay
    if not arguments.detections:
        if (rate, delay) != (None, None):
            raise ValueError("--detection-rate and --detection-delay go with --detections")
        return None
    rate, delay = ROBOT_RATE * as_robot if rate is None else rate, ROBOT_DELAY * as_robot if delay is None else delay
    if not 0 <= rate <= 1000:
        raise ValueError(f"--detection-rate must be from 0 to 1000 Hz; got {rate:g}")
    if not 0 <= delay <= 1:
        raise ValueError(f"--detection-delay must be from 0 to 1 s; got {delay:g}")
    return Detector(arguments.detections, rate, delay)
