"""Turns the options of `eval` into jobs, and refuses what is wrong before any is run."""

from __future__ import annotations

import argparse
import dataclasses
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from visual_tracker.cli.detections import chosen_detector
from visual_tracker.evaluation.jobs import Crowd, Job, Window
from visual_tracker.evaluation.protocols.disturbances import ORIENTATIONS
from visual_tracker.evaluation.protocols.events import EVENTS, JUMP
from visual_tracker.evaluation.protocols.people import DIRECTIONS
from visual_tracker.evaluation.protocols.traps import TRAPS
from visual_tracker.evaluation.protocols.windows import plan_windows
from visual_tracker.evaluation.tracker_options import choose_trackers
from visual_tracker.evaluation.truth.datasets import Recording, find_recordings, select, unpaired_truth
from visual_tracker.evaluation.truth.tags import read_attributes
from visual_tracker.media.bags.reader import is_bag
from visual_tracker.trackers.settings import unknown_name

DEFAULT_STARTS = 4
_OPTIONS_OF = {
    "one-pass": ("boxes", "save_boxes"),
    "multi-start": ("starts",),
    "disturbance": ("windows", "events", "orientations", "jump"),
    "people": ("directions",),
}


def plan_jobs(arguments: argparse.Namespace, config: Mapping[str, str]) -> list[Job]:
    for protocol, options in _OPTIONS_OF.items():
        for option in options:
            if getattr(arguments, option) not in (None, []) and protocol != arguments.protocol:
                raise ValueError(f"--{option.replace('_', '-')} goes with --protocol {protocol}")
    only_saved = arguments.boxes and not (arguments.tracker or arguments.config or arguments.set)
    choices = [] if only_saved else choose_trackers(arguments.tracker, config, arguments.set)
    found = _recordings(arguments, config)
    used = {Path(text.rpartition("=")[2]).absolute() for text in arguments.boxes}
    for file in unpaired_truth(arguments.paths, found):
        if file not in used:
            print(f"{file} is left out: no video, bag or folder of images has its name", file=sys.stderr)
    recordings = select(found, arguments.sequences, arguments.skip)
    if arguments.truth and len(recordings) > 1:
        raise ValueError(f"--truth is for one sequence, and there are {len(recordings)}; put NAME.csv beside each")
    saved = [_saved(text, len(recordings)) for text in arguments.boxes]
    labels = [label for label, *_ in (*choices, *saved)]
    for label in labels:
        if labels.count(label) > 1:
            raise ValueError(f"two trackers are called {label!r}; name saved boxes with --boxes NAME=PATH")

    detector = chosen_detector(arguments, as_robot=arguments.protocol == "people")
    if detector:
        if arguments.protocol == "disturbance":
            raise ValueError("--detections cannot go with --protocol disturbance, which changes the pictures")
        files = list(filter(None, (detector.file_for(recording.source) for recording in recordings)))
        if len(set(files)) < len(files):
            raise ValueError("--detections: one file cannot serve several sequences; give a path such as det/det.txt")
    starts = (arguments.starts or DEFAULT_STARTS) if arguments.protocol == "multi-start" else 1
    thumbnails = arguments.report is not None
    if arguments.protocol == "people":
        crowd = Crowd(_chosen("direction", arguments.directions, DIRECTIONS))
        return [
            Job(recording, choices, thumbnails=thumbnails, crowd=crowd, detector=detector) for recording in recordings
        ]
    if arguments.protocol != "disturbance":
        return [Job(recording, choices, saved, starts, None, thumbnails, detector=detector) for recording in recordings]
    # Planned before the selection, so that a window has the same board and decoy whichever others are run.
    windows = plan_windows(recordings if arguments.truth else found, arguments.windows, _window(arguments))
    jobs = [Job(each, choices, window=window, thumbnails=thumbnails) for each, window in windows if each in recordings]
    if not jobs:
        raise ValueError("none of the chosen sequences has a window in --windows")
    return jobs


def _recordings(arguments: argparse.Namespace, config: Mapping[str, Any]) -> list[Recording]:
    recordings = find_recordings(arguments.paths)
    attributes = read_attributes(arguments.attributes) if arguments.attributes else {}
    if arguments.attributes and not any(recording.name in attributes for recording in recordings):
        raise ValueError(f"{arguments.attributes} names none of the sequences")
    return [
        dataclasses.replace(
            recording,
            truth_file=arguments.truth.absolute() if arguments.truth else recording.truth_file,
            truth_topic=arguments.truth_topic,
            image_topic=arguments.topic,
            intensity_range=config.get("intensity_range"),
            attributes=attributes.get(recording.name, ()),
        )
        for recording in recordings
    ]


def _saved(text: str, sequence_count: int) -> tuple[str, Path]:
    label, _, place = ("", "", text) if Path(text).exists() or "=" not in text else text.partition("=")
    path = Path(os.path.expanduser(place)).absolute()
    if not path.exists():
        raise ValueError(f"--boxes: {path} does not exist")
    if sequence_count > 1 and (not path.is_dir() or is_bag(path)):
        raise ValueError(f"--boxes: for {sequence_count} sequences, give a folder with a file for each, not {path}")
    return label or (path.resolve().name if path.is_dir() else path.stem), path


def _window(arguments: argparse.Namespace) -> Window:
    jump = JUMP if arguments.jump is None else arguments.jump
    if not 0 < jump < 1:
        raise ValueError(f"--jump is a share of the width, between 0 and 1; got {jump:g}")
    events = _chosen("event", arguments.events or EVENTS, EVENTS + TRAPS)
    return Window(0, events, _chosen("orientation", arguments.orientations, tuple(ORIENTATIONS)), jump)


def _chosen(kind: str, names: Sequence[str], known: tuple[str, ...]) -> list[str]:
    for name in names:
        if name not in known:
            raise ValueError(unknown_name(kind, name, known))
    return [name for name in known if name in names or not names]
