"""Restarts in annotated footage: a target is followed for a while, and then looked for in later frames."""

import itertools
from typing import NamedTuple

from visual_tracker.evaluation.following import Step
from visual_tracker.evaluation.protocols import people
from visual_tracker.evaluation.truth.footage import open_footage, open_frames
from visual_tracker.evaluation.truth.mot import read_people, stated_rate
from visual_tracker.stamps import SECOND
from visual_tracker.trackers import DEFAULT_TRACKER, Box, create_tracker
from visual_tracker.vision.boxes import overlap

FOLLOWED, GAP, SEARCHED = 150, 30, 150
"""Frames. A short clip's gap is a quarter of what is left of it."""
FOUND_ABOVE, ASTRAY_BELOW = 0.4, 0.1
COVER = 1.3
"""Target sizes."""


class Restart(NamedTuple):
    name: str
    before: list[Step]
    after: list[Step]

    @classmethod
    def of(cls, name, steps, gap=GAP):
        followed = min(len(steps) // 2, FOLLOWED)
        return cls(name, steps[:followed], steps[followed + min(gap, (len(steps) - followed) // 4) :][:SEARCHED])

    def follower(self, tracker_name=DEFAULT_TRACKER):
        """A tracker that has followed the target up to the restart."""
        (first, *rest), tracker = self.before, create_tracker(tracker_name)
        tracker.init(first.image, first.truth, first.stamp_ns / SECOND)
        for step in rest:
            tracker.update(step.image, step.stamp_ns / SECOND)
        return tracker

    def crop(self):
        """The last true box before the restart."""
        last = next(step for step in reversed(self.before) if step.can_start)
        return last.image[_pixels_of(last.truth, last.image)]


def clip_restart(recording, gap=GAP, backward=False):
    with open_footage(recording) as footage:
        steps = list(itertools.islice(_from_start(footage.steps()), 2 * FOLLOWED + GAP))
    if backward:
        turned = (step._replace(stamp_ns=steps[-1].stamp_ns - step.stamp_ns) for step in reversed(steps))
        steps = list(_from_start(turned))
    return Restart.of(recording.name, steps, gap)


def people_restarts(recording, direction, gap=GAP):
    """One for each trial of the people protocol, up to where the person is last seen."""
    everyone, rate = read_people(recording.truth_file), stated_rate(recording.source)
    with open_frames(recording) as source:
        images = [frame.image for frame in source]
    for trial in people.plan_trials(everyone, len(images), images[0].shape[1::-1], rate, [direction]):
        frames = trial.frames[: trial.seen.nonzero()[0][-1] + 1]
        steps = [
            Step(frame=frame, stamp_ns=round(count / rate * SECOND), image=images[frame], truth=Box(*truth))
            for count, (frame, truth) in enumerate(zip(frames, trial.truth, strict=False))
        ]
        yield Restart.of(f"{recording.name}:{trial.person}", steps, gap)


def covered(step):
    """The same scene without the target, which leaves its look-alikes."""
    if not step.can_start:
        return step
    image = step.image.copy()
    image[_pixels_of(step.truth.grown(COVER), image)] = image[::8, ::8].mean((0, 1))
    return step._replace(image=image)


def fit_of(box, step):
    return float(overlap(box, step.truth)) if step.can_start else 0.0


def outcome_of(box, step):
    fit = fit_of(box, step)
    return "found" if fit > FOUND_ABOVE else "loose" if fit >= ASTRAY_BELOW else "astray"


def _from_start(steps):
    return itertools.dropwhile(lambda step: not step.can_start, steps)


def _pixels_of(box, image):
    x, y, width, height = map(round, box.clipped(*image.shape[1::-1]))
    return slice(y, y + height), slice(x, x + width)
