"""Scores `fusion` with each of its parts switched off, on the multi-start protocol.

Usage: fusion_ablation.py FOLDER... [--sequences A,B] [--parts 0,3]
Most parts have no setting, because nobody should want them off; a constant that disarms each is replaced here.
"""

import argparse
import contextlib
import math
from pathlib import Path
from unittest import mock

from visual_tracker.threads import use_one_thread

use_one_thread()

PARTS = {
    "Nothing": {},
    "Colour in locating": {"colour_weight": 0.0},
    "Aspect ratio and angle": {"follow_shape": False},
    "Whole-frame search": {"search": False},
    "Long-run averaging in the steady filter": {"appearance.correlation.LONG_TERM_RATE": 1.0},
    "Remembered looks and impostors": {"trackers.monitor.evidence.MARGIN": 0.0, "trackers.monitor.evidence.BIAS": -1.7},
    "Following through a loss": {"trackers.monitor.recovery.HOPELESS_BELOW": math.inf},
    "Motion and camera shift": {"trackers.monitor.motion.MOMENTUM": 0.0, "vision.scene.LEAST_AGREEMENT": math.inf},
}
STARTS = 4
WRONG_BELOW = 0.1


def score(clip, changes):
    from visual_tracker.evaluation import metrics
    from visual_tracker.evaluation.following import follow
    from visual_tracker.evaluation.protocols import multi_start
    from visual_tracker.evaluation.tracker_options import choose_trackers

    label = ":".join(["fusion", *(f"{name}={value}" for name, value in changes.items() if "." not in name)])
    with contextlib.ExitStack() as stack:
        for name, value in changes.items():
            if "." in name:
                stack.enter_context(mock.patch(f"visual_tracker.{name}", value))
        traces = [follow(choose_trackers([label]), steps)[label] for _, steps in multi_start.runs(clip, STARTS)]
    wrong = [(trace.claimed & ~(trace.overlaps > WRONG_BELOW)).mean() for trace in traces]
    return metrics.average(
        {**metrics.accuracy(trace), "wrong": share} for trace, share in zip(traces, wrong, strict=True)
    )


def main():
    from visual_tracker.evaluation.metrics import average
    from visual_tracker.evaluation.protocols.clips import stored_clip
    from visual_tracker.evaluation.truth.datasets import find_recordings, select
    from visual_tracker.evaluation.truth.footage import open_footage

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--sequences", type=lambda text: text.split(","), default=[])
    parser.add_argument("--parts", type=lambda text: map(int, text.split(",")), default=range(len(PARTS)))
    arguments = parser.parse_args()
    scores = {list(PARTS)[index]: [] for index in arguments.parts}
    for recording in select(find_recordings(arguments.folders), arguments.sequences):
        with open_footage(recording) as footage, stored_clip(footage.steps()) as clip:
            for part, figures in scores.items():
                figures.append(score(clip, PARTS[part]))
    print("| Switched off | Success | F-score | Claimed while wrong (%) |\n|---|--:|--:|--:|")
    for part, figures in scores.items():
        mean = average(figures)
        print(f"| {part} | {mean['auc']:.3f} | {mean['f_score']:.3f} | {100 * mean['wrong']:.1f} |")


if __name__ == "__main__":
    main()
