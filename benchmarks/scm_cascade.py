"""How often scm's cascade picks the box that the full model picks from the same candidates.

    scripts/with-ros python3 benchmarks/scm_cascade.py DATASET

Follows each sequence from its first frame, and compares the two on evenly spaced frames, 300 or a few more in all.
"""

# ruff: noqa: E402
from visual_tracker.threads import use_one_thread

use_one_thread()

import math
import sys
from pathlib import Path
from unittest import mock

import numpy as np

from visual_tracker.appearance.sparse.collaborative import CollaborativeModel
from visual_tracker.evaluation.truth.datasets import find_recordings
from visual_tracker.evaluation.truth.footage import open_footage
from visual_tracker.trackers import create_tracker
from visual_tracker.vision.boxes import overlap

SAMPLES, SPACING, AGREEMENT = 300, 10, 0.9


def overlaps(recording, samples):
    tracker, best = create_tracker("scm", watch=False), CollaborativeModel.best

    def compared(model, sketches, log_priors, cascade):
        winner = best(model, sketches, log_priors, cascade)
        if step.frame % SPACING == 0:
            found.append(overlap(winner[0], best(model, sketches, log_priors, cascade=False)[0]))
        return winner

    found = []
    with open_footage(recording) as footage, mock.patch.object(CollaborativeModel, "best", compared):
        steps = footage.steps(limit=samples * SPACING + 1)
        first = next(step for step in steps if step.can_start)
        tracker.init(first.image, first.truth)
        for step in steps:
            tracker.update(step.image)
    return found


if __name__ == "__main__":
    recordings = find_recordings([Path(name) for name in sys.argv[1:]])
    each = math.ceil(SAMPLES / len(recordings))
    agreed = np.concatenate([overlaps(recording, each) for recording in recordings]) >= AGREEMENT
    print(f"The winners overlap by {AGREEMENT} or more in {agreed.sum()} of {len(agreed)} frames: {agreed.mean():.1%}")
