"""The runs that the evidence is fitted on: real crowds, single targets, and scripted events on those."""

import itertools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from visual_tracker.evaluation.following import Step
from visual_tracker.evaluation.protocols import people, traps
from visual_tracker.evaluation.protocols.clips import Clip
from visual_tracker.evaluation.protocols.disturbances import Props, suited_to
from visual_tracker.evaluation.protocols.events import EVENT_START, WINDOW_FRAMES, board_at, perform, write_script
from visual_tracker.evaluation.truth.datasets import Recording, find_recordings
from visual_tracker.evaluation.truth.footage import open_footage, open_frames
from visual_tracker.evaluation.truth.mot import read_people, stated_rate
from visual_tracker.stamps import DEFAULT_RATE
from visual_tracker.vision.boxes import Box

HELD_OUT = ("Biker", "Coke", "Deer", "Football1", "Girl", "Human7", "Shaking", "Soccer", "Woman")
SINGLE_FRAMES = 250
WINDOWS = ("Car4", "Suv", "Lemming", "Dog1", "Basketball", "BlurBody", "Bolt", "person12_1", "Surfer", "Jumping")
"""Their first frames show no occlusion. Each lends the one before it a board and a decoy."""
ABSENT_STRIDE = 6
"""An absence shows only every sixth frame, which reaches a long time away at a sixth of the cost."""


class Frame(NamedTuple):
    image: np.ndarray
    time: float
    truth: Box
    """NaN where the target is absent or wholly hidden."""
    seen: bool
    """At least half of it is visible."""
    strangers: np.ndarray = np.zeros((0, 4))


class Task(NamedTuple):
    recording: Recording
    kind: str
    """`people`, `single`, or the name of an event or a trap."""
    donors: tuple[Recording, ...] = ()


def plan(folder: Path, events):
    """People go forward only, and the held-out sequences are left out, so that both can show overfitting."""
    crowds = find_recordings([folder / "people"])
    singles = find_recordings([folder / name for name in ("otb", "vot", "uav", "handheld")])
    singles = {recording.name: recording for recording in singles if recording.name not in HELD_OUT}
    windows = [singles[name] for name in WINDOWS]
    tasks = [Task(each, "people") for each in crowds] + [Task(each, "single") for each in singles.values()]
    for place, recording in enumerate(windows):
        donors = (*windows[place + 1 :], *windows[:place])
        tasks += [Task(recording, event, (donors[0], *crowds, *donors[1:])) for event in events]
    return tasks


def runs(task: Task):
    """Each run is an iterable of Frames."""
    if task.kind == "people":
        return _people(task.recording)
    with open_footage(task.recording) as footage:
        steps = list(footage.steps(SINGLE_FRAMES if task.kind == "single" else traps.TRAP_FRAMES))
    if task.kind == "single":
        return [[Frame(step.image, step.frame / DEFAULT_RATE, step.truth, True) for step in steps]]
    return [_scripted(task, steps)]


def _people(recording):
    everyone, rate = read_people(recording.truth_file), stated_rate(recording.source)
    with open_frames(recording) as source:
        images = [frame.image for frame in source]
    for trial in people.plan_trials(everyone, len(images), images[0].shape[1::-1], rate, ["forward"]):
        others = everyone.ids != trial.person
        yield (
            Frame(images[frame], frame / rate, Box(*truth), seen, everyone.boxes[others & (everyone.frames == frame)])
            for frame, truth, seen in zip(trial.frames, trial.truth, trial.seen, strict=True)
        )


def _scripted(task, steps):
    with open_footage(task.donors[0]) as footage:
        donor = next(footage.steps())
    props = Props(*suited_to(steps[0].image, Props.cut_from(donor.image, donor.truth)))
    boxes = np.array([step.truth for step in steps])
    covered = hidden = np.zeros(traps.ABSENT_FRAMES + WINDOW_FRAMES, bool)
    if task.kind in traps.TRAPS:
        clip = Clip(len(steps), steps.__getitem__)
        performed = traps.trial(task.kind, clip, (False, False), props.board, _pictures(task.donors)).steps
        if task.kind.endswith("cover"):
            progress = np.clip((np.arange(len(steps)) - EVENT_START + 1) / traps.COVER_FRAMES, 0, 1)
            covered, hidden = progress > 0.3, board_at(boxes, progress)[1]
            performed = itertools.islice(performed, WINDOW_FRAMES)
    else:
        script = write_script(task.kind, boxes[:WINDOW_FRAMES], steps[0].image.shape[1])
        cutout = props.board if task.kind == "occlusion" else props.decoy
        performed = perform(script, steps[:WINDOW_FRAMES], cutout)
        covered, hidden = ~np.isnan(script.cover[:, 0]), script.hidden
    for step in performed:
        truth = Box(*[np.nan] * 4) if hidden[step.frame] else step.truth
        if task.kind == "roomy_box" and step.frame:
            truth = truth.grown(traps.ROOMY_SIZE)
        if not (task.kind == "absence" and _is_absent(step) and step.frame % ABSENT_STRIDE):
            yield Frame(step.image, step.frame / DEFAULT_RATE, truth, not covered[step.frame])


def _is_absent(step: Step):
    return np.isnan(step.truth.x)


def _pictures(donors):
    for donor in itertools.cycle(donors):
        with open_frames(donor) as source:
            yield from (frame.image for frame in itertools.islice(source, traps.TRAP_FRAMES))
