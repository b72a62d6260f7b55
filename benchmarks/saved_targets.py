"""Whether a saved target, and an enrolled crop, are found again in annotated clips and claimed in no other.

    python3 benchmarks/saved_targets.py DATASET... [--held-out A,B] [--sheet found.jpg]

A tracker follows each clip's first half, of at most 150 frames, and saves the target. The true box in the last of
those frames is the crop. A new process then looks for each in the clip from a second later on, for at most 150
frames, at the clip's own resolution and at another; and in 60 frames of each of three other clips. A target is found
if the first box that is claimed overlaps the true one by more than 0.4, and astray if it does so by less than 0.1.
"""

# ruff: noqa: E402
from visual_tracker.threads import use_one_thread

use_one_thread()

import argparse
import collections
import itertools
import multiprocessing
import statistics
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from visual_tracker.evaluation.truth.datasets import find_recordings
from visual_tracker.evaluation.truth.footage import open_footage
from visual_tracker.stamps import SECOND
from visual_tracker.trackers import DEFAULT_TRACKER, Box, create_tracker
from visual_tracker.vision.boxes import overlap
from visual_tracker.vision.patches import cut

FOLLOWED, GAP, SEARCHED, ELSEWHERE = 150, 30, 150, 60
"""Frames. A short clip's gap is a quarter of what is left of it."""
OTHER_CLIPS = 3
KINDS = ("saved", "enrolled")


def steps_of(recording, limit):
    with open_footage(recording) as footage:
        return list(itertools.islice(itertools.dropwhile(lambda step: not step.can_start, footage.steps()), limit))


def halves(recording, gap):
    steps = steps_of(recording, 2 * FOLLOWED + GAP)
    followed = min(len(steps) // 2, FOLLOWED)
    return steps[:followed], steps[followed + min(gap, (len(steps) - followed) // 4) :][:SEARCHED]


def remember(recording, folder, name):
    steps, tracker = halves(recording, 0)[0], create_tracker(name)
    tracker.init(steps[0].image, steps[0].truth, steps[0].stamp_ns / SECOND)
    for step in steps[1:]:
        tracker.update(step.image, step.stamp_ns / SECOND)
    tracker.save(folder / f"{recording.name}.target")
    last = next(step for step in reversed(steps) if step.can_start)
    x, y, width, height = map(round, last.truth.clipped(*last.image.shape[1::-1]))
    cv2.imwrite(str(folder / f"{recording.name}.png"), last.image[y : y + height, x : x + width])


def first_claim(kind, stem, name, steps, scale, times):
    """The number of frames until then, the step and the box; or None."""
    tracker = create_tracker(name)
    if kind == "saved":
        tracker.load(f"{stem}.target")
    else:
        tracker.enrol(cv2.imread(f"{stem}.png"))
    for count, step in enumerate(steps, 1):
        image = cv2.resize(step.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        began = time.thread_time()
        result = tracker.update(image, step.stamp_ns / SECOND)
        times.append(time.thread_time() - began)
        if result.found:
            return count, step, result.box.rescaled(1 / scale, 1 / scale)
    return None


def tile(claim, caption):
    _, step, box = claim
    picture = step.image.copy()
    cv2.rectangle(picture, tuple(map(round, box)), (0, 255, 0), max(round(box.side / 30), 1))
    picture = cut(picture, Box.around(*box.centre, *[2 * max(box[2:])] * 2), (128, 128))
    return cv2.putText(picture, caption, (2, 10), cv2.FONT_HERSHEY_PLAIN, 0.8, (0, 255, 255))


def search(recordings, folder, arguments):
    outcomes, waits, times, tiles = collections.defaultdict(list), [], [], []
    for number, recording in enumerate(recordings):
        steps, group = (
            halves(recording, arguments.gap)[1],
            "held out" if recording.name in arguments.held_out else "others",
        )
        other_scale = 0.6 if steps[0].image.shape[1] >= 640 else 1.7
        for kind, scale in itertools.product(KINDS, (1, other_scale)):
            claim = first_claim(kind, folder / recording.name, arguments.tracker, steps, scale, times)
            fit = claim and float(np.nan_to_num(overlap(claim[2], claim[1].truth or Box(0, 0, 0, 0))))
            outcome = "missed" if not claim else "found" if fit > 0.4 else "loose" if fit >= 0.1 else "astray"
            outcomes[kind, "own size" if scale == 1 else "resized", group].append((recording.name, outcome))
            waits += [claim[0]] if outcome == "found" else []
            tiles += [tile(claim, f"{recording.name} {outcome}")] if claim and (scale == 1 or fit < 0.1) else []
        # Spread over the list, since neighbours in it may be the same footage.
        strangers = [recordings[(number + turn * len(recordings) // 4) % len(recordings)] for turn in (1, 2, 3)]
        for kind, stranger in itertools.product(KINDS, strangers[: arguments.other_clips]):
            claim = first_claim(kind, folder / stranger.name, arguments.tracker, steps[:ELSEWHERE], 1, times)
            group = "held out" if {stranger.name, recording.name} & set(arguments.held_out) else "others"
            outcomes[kind, "absent", group].append((f"{stranger.name} in {recording.name}", "claimed" if claim else ""))
            tiles += [tile(claim, f"not {stranger.name}")] if claim else []
    for case, rows in sorted(outcomes.items()):
        wanted = "claimed" if "absent" in case else "found"
        failures = [f"{name} {outcome}" for name, outcome in rows if outcome not in ("found", "")]
        count = sum(outcome == wanted for _, outcome in rows)
        print(f"{', '.join(case)}: {wanted} in {count} of {len(rows)}. {'; '.join(failures)}")
    print(f"Median: {statistics.median(waits):g} frames until found, {1000 * statistics.median(times):.1f} ms a frame")
    if arguments.sheet:
        tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % 12)
        cv2.imwrite(arguments.sheet, np.vstack([np.hstack(tiles[row:][:12]) for row in range(0, len(tiles), 12)]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--tracker", default=DEFAULT_TRACKER)
    parser.add_argument("--held-out", type=lambda text: text.split(","), default=[], help="report these apart")
    parser.add_argument("--gap", type=int, default=GAP, help="frames that pass unseen, up to the default")
    parser.add_argument("--other-clips", type=int, default=OTHER_CLIPS, choices=range(OTHER_CLIPS + 1))
    parser.add_argument("--sheet", help="write a picture of the claims")
    arguments = parser.parse_args()
    recordings = find_recordings(arguments.paths)
    with tempfile.TemporaryDirectory() as folder:
        for recording in recordings:
            remember(recording, Path(folder), arguments.tracker)
        process = multiprocessing.get_context("spawn").Process(
            target=search, args=(recordings, Path(folder), arguments)
        )
        process.start()
        process.join()
    return process.exitcode


if __name__ == "__main__":
    raise SystemExit(main())
