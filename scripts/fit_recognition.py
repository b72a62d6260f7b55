"""Fits the weights by which a saved target is recognised, and writes visual_tracker/trackers/memory/weights.json.

Usage: scripts/with-ros python3 scripts/fit_recognition.py SEQUENCES

Each set is a logistic regression on the candidates that searches follow with the weights so far: with the target in
view, with it painted out, and in other footage. People go forward only, and the held-out sequences are left out.
"""

import argparse
import collections
import json
import random
from pathlib import Path
from typing import NamedTuple

from visual_tracker.threads import use_one_thread

use_one_thread()

import cv2  # noqa: E402
import numpy as np  # noqa: E402

from fit_evidence import fit  # noqa: E402
from fitting.trials import HELD_OUT  # noqa: E402
from support import restarts  # noqa: E402
from visual_tracker.evaluation.truth.datasets import find_recordings  # noqa: E402
from visual_tracker.trackers.memory.lookout import Lookout  # noqa: E402
from visual_tracker.trackers.memory.memory import enrolled_target  # noqa: E402
from visual_tracker.trackers.memory.recogniser import WEIGHTS, WEIGHTS_FILE  # noqa: E402
from visual_tracker.vision.patches import grey  # noqa: E402

PRESENT_FRAMES, ABSENT_FRAMES = 24, 16
GAINS, GREY_SHARE = (1.0, 1.0, 1.0, 1.0, 0.7, 1.35), 0.25
"""A camera seldom comes back with the same exposure."""
WRONG_BELOW, RIGHT_ABOVE = 0.3, 0.45
"""Overlaps. Boxes between them teach nothing."""
STRANGER_WEIGHT = 2.0
"""Against the target, or a loose box on it."""
HOPELESS_SHARE = 0.005
"""Of wrong candidates: team-mates, and whatever the tracker had strayed to."""


class Sample(NamedTuple):
    terms: dict
    is_right: bool
    weight: float


def all_restarts(folder):
    """Each with the name of its footage, which clips such as Jogging-1 and Jogging-2 share."""
    for recording in find_recordings([folder / "people"]):
        yield from ((recording.name, each) for each in restarts.people_restarts(recording, "forward"))
    for recording in find_recordings([folder / name for name in ("otb", "vot", "uav", "handheld")]):
        if recording.name not in HELD_OUT:
            for backward in (False, True):
                yield recording.name.rstrip("0123456789"), restarts.clip_restart(recording, backward=backward)


def search(target, steps, samples, *, is_present, gain, in_grey=False):
    lookout = None
    for step in steps[: PRESENT_FRAMES if is_present else ABSENT_FRAMES]:
        image = cv2.convertScaleAbs(grey(step.image) if in_grey else step.image, alpha=gain)
        lookout = lookout or Lookout(target, image)
        lookout.look(image)
        for candidate in lookout.candidates:
            overlap = restarts.fit_of(candidate.box, step) if is_present else 0.0
            if not WRONG_BELOW <= overlap <= RIGHT_ABOVE:
                weight = 1.0 if overlap > 0.02 else STRANGER_WEIGHT
                samples[lookout.recogniser.kind].append(Sample(candidate.sighting.terms, overlap > RIGHT_ABOVE, weight))


def gather(folder):
    samples, earlier, chance = collections.defaultdict(list), [], random.Random(0)
    for footage, restart in all_restarts(folder):
        targets = restart.follower().remembered(), enrolled_target(restart.crop())
        strangers = [target for name, target in earlier if name != footage]
        without = [restarts.covered(step) for step in restart.after[:ABSENT_FRAMES]]
        for target in targets:
            gain = chance.choice(GAINS)
            search(target, restart.after, samples, is_present=True, gain=gain)
            if strangers and chance.random() < 1 / 3:
                search(chance.choice(strangers), restart.after, samples, is_present=False, gain=gain)
            else:
                search(target, without, samples, is_present=False, gain=gain)
            if chance.random() < GREY_SHARE:
                search(target, restart.after, samples, is_present=True, gain=gain, in_grey=True)
                if strangers:
                    search(chance.choice(strangers), restart.after, samples, is_present=False, gain=gain, in_grey=True)
        earlier += [(footage, target) for target in targets]
    return samples


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sequences", type=Path)
    fitted = {}
    for kind, rows in sorted(gather(parser.parse_args().sequences).items()):
        weights = np.array([row.weight for row in rows])
        best = fit(list(WEIGHTS[kind]), rows, weights, hopeless=HOPELESS_SHARE)
        # A search seeks out the clutter that its weights favour, so a whole step would overshoot.
        fitted[kind] = {name: round((weight + WEIGHTS[kind][name]) / 2, 2) for name, weight in best.items()}
        print(f"{kind}, from {len(rows)} candidates: {fitted[kind]}")
    WEIGHTS_FILE.write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
