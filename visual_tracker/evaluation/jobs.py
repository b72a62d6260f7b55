"""A job scores trackers on one sequence, by one protocol. It is the unit that a core or a cluster's worker runs."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from visual_tracker.evaluation.following import Trace, follow
from visual_tracker.evaluation.metrics import accuracy, update_ms
from visual_tracker.evaluation.protocols import multi_start
from visual_tracker.evaluation.protocols.clips import stored_clip
from visual_tracker.evaluation.protocols.disturbances import ORIENTATIONS, Props, judge, run_trials
from visual_tracker.evaluation.protocols.events import EVENTS, JUMP, WINDOW_FRAMES
from visual_tracker.evaluation.summary import Outcome, Run
from visual_tracker.evaluation.tracker_options import TrackerChoice
from visual_tracker.evaluation.truth.box_topics import read_table
from visual_tracker.evaluation.truth.datasets import Recording
from visual_tracker.evaluation.truth.footage import Footage, open_footage
from visual_tracker.evaluation.truth.saved_boxes import saved_file
from visual_tracker.media import demo
from visual_tracker.media.bags.reader import is_bag

Advance = Callable[[float], None]
"""Is told each share of the work that is done."""


@dataclass(frozen=True)
class Window:
    """The part of a sequence that the disturbance protocol uses, and what happens in it."""

    start: int = 0
    events: Sequence[str] = EVENTS
    orientations: Sequence[str] = tuple(ORIENTATIONS)
    jump: float = JUMP
    board_from: Sequence[Recording] = ()
    """Other clips; the first that can be read is used, and with none, the demo scene."""
    decoy_from: Sequence[Recording] = ()


@dataclass(frozen=True)
class Job:
    recording: Recording
    choices: Sequence[TrackerChoice]
    saved: Sequence[tuple[str, Path]] = ()
    """Other trackers' labels and saved boxes, for one pass."""
    starts: int = 1
    """More than one makes it the multi-start protocol."""
    window: Window | None = None
    thumbnails: bool = False

    @property
    def name(self) -> str:
        return f"{self.recording.name}:{self.window.start}" if self.window else self.recording.name


def run_job(job: Job, advance: Advance = lambda share: None) -> Outcome:
    cv2.setNumThreads(1)  # As in the node. A cluster's workers were started without our environment.
    outcome = Outcome(job.name)
    try:
        with open_footage(job.recording) as footage:
            if job.window:
                runs = list(_disturbed(job, job.window, footage, advance))
            else:
                runs = list(_multi_start(job, footage, advance) if job.starts > 1 else _one_pass(job, footage, advance))
    except (ValueError, OSError) as error:
        return Outcome(job.name, problem=str(error))
    for label, run in runs:
        outcome.runs.setdefault(label, []).append(run)
    outcome.notes = footage.notes
    if footage.problems:
        more = f" (and {len(footage.problems) - 1} more)" * (len(footage.problems) > 1)
        outcome.problem = f"{footage.problems[0]}{more}; the frames that could be read are scored"
    return outcome


def _one_pass(job: Job, footage: Footage, advance: Advance) -> Iterator[tuple[str, Run]]:
    from_bag = is_bag(job.recording.source)
    saved = {label: read_table(saved_file(place, job.recording.name), from_bag) for label, place in job.saved}
    footage.tables += saved.values()
    steps = footage.steps(pixels=bool(job.choices) or job.thumbnails, advance=advance)
    for label, trace in follow(job.choices, steps, saved, job.thumbnails).items():
        if label in saved and saved[label].stamps_ns is not None and np.isnan(trace["box"][1:]).all():
            raise ValueError(f"no stamp of a box in {saved[label].origin} matches a frame's, within 1 ms")
        yield label, _scored("one pass", trace, job, footage)


def _multi_start(job: Job, footage: Footage, advance: Advance) -> Iterator[tuple[str, Run]]:
    with stored_clip(footage.steps()) as clip:
        for name, steps in list(multi_start.runs(clip, job.starts)) or [("", clip.play())]:
            for label, trace in follow(job.choices, steps, thumbnails=job.thumbnails).items():
                yield label, _scored(name, trace, job, footage)
            advance(1 / job.starts)


def _scored(name: str, trace: Trace, job: Job, footage: Footage) -> Run:
    figures = accuracy(trace)
    tagged = {tag: flags[trace["frame"]] for tag, flags in footage.tags.items()}
    groups = {tag: accuracy(trace, within) for tag, within in tagged.items() if (within & trace.present).any()}
    return Run(name, trace, figures, dict.fromkeys(job.recording.attributes, figures) | groups)


def _disturbed(job: Job, window: Window, footage: Footage, advance: Advance) -> Iterator[tuple[str, Run]]:
    props = Props(_props(window.board_from).board, _props(window.decoy_from).decoy)
    steps = (step for step in footage.steps(window.start + WINDOW_FRAMES) if step.frame >= window.start)
    with stored_clip(steps) as clip:
        trials = run_trials(job.choices, clip, props, window.events, window.orientations, window.jump, job.thumbnails)
        for label, orientation, script, trace in trials:
            figures = judge(script, trace) | {"update_ms": update_ms(trace)}
            shown = dataclasses.replace(trace, thumbnails=[]) if figures["held"] else trace
            yield label, Run(f"{script.event}, {orientation}", shown, figures, {script.event: figures})
            advance(1 / (len(job.choices) * len(window.events) * len(window.orientations)))


def _props(donors: Sequence[Recording]) -> Props:
    for donor in donors:
        with contextlib.suppress(ValueError, OSError), open_footage(donor) as footage:  # Its own job reports it.
            for step in footage.steps():
                if step.truth and step.can_start:
                    return Props.cut_from(step.image, step.truth)
    return Props.cut_from(demo.DemoScene().render(0), demo.FIRST_BOX)
