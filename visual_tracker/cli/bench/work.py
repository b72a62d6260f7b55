"""Chooses the trackers and cases of `bench`, times them, and prints the result."""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import itertools
import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from visual_tracker.cli.progress import progress_bar
from visual_tracker.evaluation.following import Step, Trace
from visual_tracker.evaluation.parameter_files import read_config
from visual_tracker.evaluation.protocols.clips import stored_clip
from visual_tracker.evaluation.protocols.timing import (
    TARGET_SIDES,
    summarise_timings,
    time_tracker,
    timing_scene,
    warm_up,
)
from visual_tracker.evaluation.report.tables import print_tables, timing_tables
from visual_tracker.evaluation.summary import as_json
from visual_tracker.evaluation.tracker_options import TrackerChoice, choose_trackers
from visual_tracker.evaluation.truth.datasets import Recording, find_recordings, select
from visual_tracker.evaluation.truth.footage import open_footage
from visual_tracker.media.frames import check_frame_size
from visual_tracker.outputs import atomic_output, refuse_overwriting
from visual_tracker.threads import limit_opencv_threads
from visual_tracker.trackers.registry import BASELINES, TRACKER_NAMES

DEFAULT_SIZES = ("320x240", "640x480", "1920x1080")
_LEAST_SIDE = 64
_MAX_GENERATED_FRAMES = 10_000


def bench(arguments: argparse.Namespace) -> int:
    if arguments.sizes if arguments.paths else arguments.sequences or arguments.topic:
        raise ValueError("--sizes is for generated scenes; --sequences and --topic are for a PATH")
    if not arguments.paths and arguments.frames > _MAX_GENERATED_FRAMES:  # They are all kept in a temporary file.
        raise ValueError(f"--frames is at most {_MAX_GENERATED_FRAMES} for generated scenes; got {arguments.frames}")
    limit_opencv_threads()
    config = read_config(arguments.config)
    choices = _choices(arguments, config)
    recordings = select(find_recordings(arguments.paths), arguments.sequences) if arguments.paths else []
    settings = {"image_topic": arguments.topic, "intensity_range": config.get("intensity_range")}
    cases = {each.name: _footage(dataclasses.replace(each, **settings), arguments.frames) for each in recordings} or {
        f"{size}, {target} target": timing_scene(*_size(size), side, arguments.frames)
        for size in arguments.sizes or DEFAULT_SIZES
        for target, side in TARGET_SIDES.items()
    }
    inputs = [path for recording in recordings for path in recording.files]
    refuse_overwriting([arguments.json], [*arguments.config, *inputs])

    with atomic_output(arguments.json) if arguments.json else contextlib.nullcontext() as draft:
        summary = summarise_timings(_time(choices, cases))
        if draft:
            draft.write_text(as_json(summary), "utf-8")
    print_tables(timing_tables(summary, [choice.label for choice in choices if choice.label in BASELINES]))
    return 0


def _time(choices: list[TrackerChoice], cases: Mapping[str, Iterator[Step]]) -> dict[str, dict[str, Trace]]:
    timings: dict[str, dict[str, Trace]] = {choice.label: {} for choice in choices}
    for choice in choices:
        warm_up(choice)
    with progress_bar("Timing", animated=False) as advance:  # Its thread would take time from the trackers.
        for case, steps in cases.items():
            try:
                with stored_clip(steps) as clip:
                    for choice in choices:
                        timings[choice.label][case] = time_tracker(choice, clip.play())
                        advance(1 / (len(cases) * len(choices)))
            except ValueError as error:
                raise ValueError(f"{case}: {error}") from None
    return timings


def _choices(arguments: argparse.Namespace, config: Mapping[str, Any]) -> list[TrackerChoice]:
    """Those named, or else all of ours, and then each baseline that can run here, as the bare peer."""
    config = {**config, **{f"{name}.watch": "false" for name in BASELINES}}
    names = arguments.tracker or ([config["tracker"]] if "tracker" in config else [])
    names = names or [name for name in TRACKER_NAMES if name not in BASELINES]
    for baseline in BASELINES:
        if arguments.no_baselines or baseline in ",".join(names):
            continue
        try:
            choose_trackers([baseline], config, [text for text in arguments.set if text.startswith(f"{baseline}.")])
        except ValueError as error:
            print(f"left out {error}", file=sys.stderr)
        else:
            names = [*names, baseline]
    return choose_trackers(names, config, arguments.set)


def _footage(recording: Recording, updates: int) -> Iterator[Step]:
    with open_footage(recording) as footage:
        yield from itertools.islice(itertools.dropwhile(lambda step: not step.can_start, footage.steps()), updates + 1)


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)[xX×](\d+)", text)
    if not match or min(map(int, match.groups())) < _LEAST_SIDE:
        raise ValueError(f"a size is WIDTHxHEIGHT, each at least {_LEAST_SIDE}; got {text!r}")
    check_frame_size(int(match[1]), int(match[2]))
    return int(match[1]), int(match[2])
