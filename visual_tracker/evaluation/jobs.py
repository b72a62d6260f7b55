"""A job scores trackers on one sequence, by one protocol. It is the unit that a core or a cluster's worker runs."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from visual_tracker.evaluation.detections import Detector, RecordedDetections
from visual_tracker.evaluation.following import Step, Trace, follow
from visual_tracker.evaluation.metrics import accuracy, update_ms
from visual_tracker.evaluation.protocols import multi_start, people, traps
from visual_tracker.evaluation.protocols.clips import stored_clip
from visual_tracker.evaluation.protocols.disturbances import ORIENTATIONS, Props, sudden_trial, suited_to, window_steps
from visual_tracker.evaluation.protocols.events import EVENTS, JUMP, WINDOW_FRAMES
from visual_tracker.evaluation.report.contact_sheet import strip
from visual_tracker.evaluation.summary import Outcome, Run
from visual_tracker.evaluation.tracker_options import TrackerChoice
from visual_tracker.evaluation.truth.box_table import BoxTable
from visual_tracker.evaluation.truth.box_topics import read_table
from visual_tracker.evaluation.truth.datasets import Recording
from visual_tracker.evaluation.truth.footage import Footage, open_footage, open_frames
from visual_tracker.evaluation.truth.mot import read_people, stated_rate
from visual_tracker.evaluation.truth.saved_boxes import saved_file
from visual_tracker.media import demo
from visual_tracker.media.bags.reader import is_bag
from visual_tracker.media.frames import FrameSource
from visual_tracker.stamps import DEFAULT_RATE, SECOND
from visual_tracker.vision.arrays import Image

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
    elsewhere: Sequence[Recording] = ()
    """The clips that are shown while the target is absent."""


@dataclass(frozen=True)
class Crowd:
    """Which of a sequence's trials the people protocol runs."""

    directions: Sequence[str] = people.DIRECTIONS
    part: int = 0
    parts: int = 1
    """Several workers may share them."""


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
    crowd: Crowd | None = None
    detector: Detector | None = None

    @property
    def name(self) -> str:
        return f"{self.recording.name}:{self.window.start}" if self.window else self.recording.name


def run_job(job: Job, advance: Advance = lambda share: None) -> Outcome:
    cv2.setNumThreads(1)  # As in the node. A cluster's workers were started without our environment.
    try:
        if job.crowd:
            return _outcome(job, list(_people(job, job.crowd, advance)))
        with open_footage(job.recording) as footage:
            if job.window:
                runs = list(_disturbed(job, job.window, footage, advance))
            else:
                runs = list(_multi_start(job, footage, advance) if job.starts > 1 else _one_pass(job, footage, advance))
    except (ValueError, OSError) as error:
        return Outcome(job.name, problem=str(error))
    return _outcome(job, runs, footage.problems, footage.notes)


def _outcome(job: Job, runs: list[tuple[str, Run]], problems: Sequence[str] = (), notes: Sequence[str] = ()) -> Outcome:
    outcome = Outcome(job.name, notes=list(notes))
    for label, run in runs:
        outcome.runs.setdefault(label, []).append(run)
    if problems:
        more = f" (and {len(problems) - 1} more)" * (len(problems) > 1)
        outcome.problem = f"{problems[0]}{more}; the frames that could be read are scored"
    return outcome


def _with_detections(steps: Iterable[Step], job: Job, source: FrameSource) -> Iterable[Step]:
    if not job.detector:
        return steps
    recorded = RecordedDetections(job.detector, source, job.recording.source)
    return (step._replace(detections=recorded.of(step.frame, step.stamp_ns)) for step in steps)


def _one_pass(job: Job, footage: Footage, advance: Advance) -> Iterator[tuple[str, Run]]:
    from_bag = is_bag(job.recording.source)
    saved = {label: read_table(saved_file(place, job.recording.name), from_bag) for label, place in job.saved}
    footage.tables += saved.values()
    steps = _with_detections(
        footage.steps(pixels=bool(job.choices) or job.thumbnails, advance=advance), job, footage.source
    )
    for label, trace in follow(job.choices, steps, saved, job.thumbnails, detector=job.detector).items():
        if label in saved and saved[label].stamps_ns is not None and np.isnan(trace["box"][1:]).all():
            raise ValueError(f"no stamp of a box in {saved[label].origin} matches a frame's, within 1 ms")
        if label in saved and (missing := _frames_without_row(saved[label], trace)):
            total = trace.present[1:].sum()
            footage.notes.append(
                f"{saved[label].origin} has no row for {missing} of {total} frames; they count as lost"
            )
        yield label, _scored("one pass", trace, job, footage)


def _frames_without_row(table: BoxTable, trace: Trace) -> int:
    scored = trace.records[1:][trace.present[1:]]
    return sum(table.row_of(int(record["frame"]), int(record["stamp_ns"])) is None for record in scored)


def _multi_start(job: Job, footage: Footage, advance: Advance) -> Iterator[tuple[str, Run]]:
    with stored_clip(_with_detections(footage.steps(), job, footage.source)) as clip:
        for name, steps in list(multi_start.runs(clip, job.starts)) or [("", clip.play())]:
            for label, trace in follow(job.choices, steps, thumbnails=job.thumbnails, detector=job.detector).items():
                yield label, _scored(name, trace, job, footage)
            advance(1 / job.starts)


def _scored(name: str, trace: Trace, job: Job, footage: Footage) -> Run:
    figures = accuracy(trace)
    tagged = {tag: flags[trace["frame"]] for tag, flags in footage.tags.items()}
    groups = {tag: accuracy(trace, within) for tag, within in tagged.items() if (within & trace.present).any()}
    return Run(name, trace, figures, dict.fromkeys(job.recording.attributes, figures) | groups)


def _people(job: Job, crowd: Crowd, advance: Advance) -> Iterator[tuple[str, Run]]:
    truth_file = job.recording.truth_file
    if truth_file is None:
        raise ValueError("it has no ground truth; the people protocol needs gt/gt.txt, or --truth FILE")
    everyone = read_people(truth_file)
    with open_frames(job.recording) as source:
        rate = stated_rate(job.recording.source) or source.rate or DEFAULT_RATE
        steps = _with_detections(
            (Step(frame.index, frame.stamp_ns, frame.image, None) for frame in source), job, source
        )
        with stored_clip(step._replace(stamp_ns=round(step.frame * SECOND / rate)) for step in steps) as clip:
            if everyone.frames.max(initial=0) >= clip.length:
                last = everyone.frames.max(initial=0) + 1
                raise ValueError(f"there are {clip.length} frames, but {truth_file} names frame {last}")
            height, width = clip.step_at(0).image.shape[:2]
            trials = list(people.plan_trials(everyone, clip.length, (width, height), rate, crowd.directions))
            if not trials:
                raise ValueError(f"nobody in {truth_file} is clearly in view, and then seen for long enough")
            starts = np.cumsum([0, *(len(trial.frames) for trial in trials)])
            for trial in itertools.compress(trials, starts * crowd.parts // starts[-1] == crowd.part):
                for label, trace in follow(job.choices, trial.steps(clip), detector=job.detector).items():
                    figures = people.judge(trial, trace, rate)
                    if job.thumbnails and figures["astray"]:
                        trace.thumbnails = list(strip(trace, lambda frame: clip.step_at(frame).image))
                    name = f"person {trial.person}, {trial.direction}"
                    yield label, Run(name, trace, figures, {trial.direction: figures}, bool(figures["astray"]))
                advance(len(trial.frames) * crowd.parts / starts[-1])


def _disturbed(job: Job, window: Window, footage: Footage, advance: Advance) -> Iterator[tuple[str, Run]]:
    props = Props(_props(window.board_from).board, _props(window.decoy_from).decoy)
    frames = WINDOW_FRAMES if set(window.events) <= set(EVENTS) else traps.TRAP_FRAMES
    steps = (step for step in footage.steps(window.start + frames) if step.frame >= window.start)
    with stored_clip(window_steps(steps)) as clip:
        props = Props(*suited_to(clip.step_at(0).image, props))
        for orientation, event in itertools.product(window.orientations, window.events):
            if event in EVENTS:
                trial = sudden_trial(event, clip, ORIENTATIONS[orientation], props, window.jump)
            else:
                trial = traps.trial(event, clip, ORIENTATIONS[orientation], props.board, _pictures(window.elsewhere))
            for label, trace in follow(job.choices, trial.steps, thumbnails=job.thumbnails).items():
                figures = trial.judge(trace)
                failed = not (figures["held"] if event in EVENTS else traps.is_passed(figures))
                figures["update_ms"] = update_ms(trace)
                trace.thumbnails = trace.thumbnails if failed else []
                yield label, Run(f"{event}, {orientation}", trace, figures, {event: figures}, failed)
            advance(1 / (len(window.events) * len(window.orientations)))


def _pictures(donors: Sequence[Recording]) -> Iterator[Image]:
    """The start of each clip in turn, without end. With none that can be read, the demo scene."""
    while True:
        frame = None
        for donor in donors:
            with contextlib.suppress(ValueError, OSError), open_frames(donor) as source:  # Its own job reports it.
                for frame in itertools.islice(source, traps.TRAP_FRAMES):
                    yield frame.image
        if frame is None:
            yield from (frame.image for frame in demo.DemoScene())


def _props(donors: Sequence[Recording]) -> Props:
    for donor in donors:
        with contextlib.suppress(ValueError, OSError), open_footage(donor) as footage:  # Its own job reports it.
            for step in footage.steps():
                if step.truth and step.can_start:
                    return Props.cut_from(step.image, step.truth)
    return Props.cut_from(demo.DemoScene().render(0), demo.FIRST_BOX)
