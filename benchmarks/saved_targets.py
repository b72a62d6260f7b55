"""Whether a saved target, and an enrolled crop, are found again in annotated clips and claimed in no other.

    scripts/with-ros python3 benchmarks/saved_targets.py DATASET... [--people FOLDER] [--held-out A,B] [--sheet a.png]

A tracker follows each clip's first half, of at most 150 frames, and saves the target. The true box in the last of
those frames is the crop. A new process then looks for each in the clip from a second later on, for at most 150
frames, at the clip's own resolution and at another. A target is found if the first box that is claimed overlaps the
true one by more than 0.4, and astray if it does so by less than 0.1. It is kept if it is then held in 80% of the next
30 frames. Nothing should be claimed in 60 frames of each of three other clips, nor in 60 of its own with the target
painted out, which leaves its look-alikes. The people of a crowd are played backward, and only in their own clip.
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

from support import restarts
from visual_tracker.evaluation.truth.datasets import find_recordings
from visual_tracker.stamps import SECOND
from visual_tracker.trackers import DEFAULT_TRACKER, Box, create_tracker
from visual_tracker.vision.patches import cut

ELSEWHERE, AFTERWARDS, KEPT_SHARE = 60, 30, 0.8
OTHER_CLIPS = 3
KINDS = ("saved", "enrolled")


def all_restarts(arguments):
    """Each with its group, and the names of the targets that it does not show."""
    clips = find_recordings(arguments.paths)
    for number, clip in enumerate(clips):
        # Spread over the list, since neighbours in it may be the same footage.
        strangers = [clips[(number + turn * len(clips) // 4) % len(clips)].name for turn in (1, 2, 3)]
        group = "held out" if clip.name in arguments.held_out else "others"
        yield restarts.clip_restart(clip, arguments.gap), group, strangers[: arguments.other_clips]
    for crowd in find_recordings([arguments.people]) if arguments.people else ():
        yield from ((each, "people", []) for each in restarts.people_restarts(crowd, "backward", arguments.gap))


def remember(folder, arguments):
    for restart, _, _ in all_restarts(arguments):
        restart.follower(arguments.tracker).save(folder / f"{restart.name}.target")
        cv2.imwrite(str(folder / f"{restart.name}.png"), restart.crop())


class Searches:
    def __init__(self, folder, tracker_name):
        self._folder, self._tracker_name = folder, tracker_name
        self.outcomes, self.waits, self.times, self.tiles = collections.defaultdict(list), [], [], []

    def present(self, kind, restart, scale, group):
        claims = self._claims(kind, restart.name, restart.after, scale)
        count, step, box = next((claim for claim in claims if claim[2]), (0, None, None))
        outcome = restarts.outcome_of(box, step) if box else "missed"
        self.outcomes[kind, "own size" if scale == 1 else "resized", group, "found"].append((restart.name, outcome))
        if box and (scale == 1 or outcome == "astray"):
            self.tiles.append(tile(step, box, f"{restart.name} {outcome}"))
        if outcome == "found" and scale == 1:
            self.waits.append(count)
            held = [
                bool(box) and restarts.outcome_of(box, step) == "found"
                for _, step, box in itertools.islice(claims, AFTERWARDS)
                if step.can_start
            ]
            is_kept = sum(held) >= KEPT_SHARE * len(held)
            self.outcomes[kind, "afterwards", group, "kept"].append((restart.name, "kept" if is_kept else "lost"))

    def absent(self, kind, name, steps, case, caption):
        claim = next((claim for claim in self._claims(kind, name, steps, 1) if claim[2]), None)
        self.outcomes[(kind, *case, "unclaimed")].append((caption, "claimed" if claim else "unclaimed"))
        self.tiles += [tile(*claim[1:], f"not {name}")] if claim else []

    def _claims(self, kind, name, steps, scale):
        """For each frame: its count, its step, and the box that is claimed or None."""
        tracker = create_tracker(self._tracker_name)
        if kind == "saved":
            tracker.load(self._folder / f"{name}.target")
        else:
            tracker.enrol(cv2.imread(str(self._folder / f"{name}.png")))
        for count, step in enumerate(steps, 1):
            image = cv2.resize(step.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            was_searching, began = tracker.is_searching, time.thread_time()
            result = tracker.update(image, step.stamp_ns / SECOND)
            self.times += [time.thread_time() - began] * was_searching
            yield count, step, result.box.rescaled(1 / scale, 1 / scale) if result.found else None


def tile(step, box, caption):
    picture = step.image.copy()
    cv2.rectangle(picture, tuple(map(round, box)), (0, 255, 0), max(round(box.side / 30), 1))
    picture = cut(picture, Box.around(*box.centre, *[2 * max(box[2:])] * 2), (128, 128))
    return cv2.putText(picture, caption, (2, 10), cv2.FONT_HERSHEY_PLAIN, 0.8, (0, 255, 255))


def search(folder, arguments):
    searches = Searches(folder, arguments.tracker)
    for restart, group, strangers in all_restarts(arguments):
        name, steps = restart.name, restart.after[:ELSEWHERE]
        other_scale = 0.6 if steps[0].image.shape[1] >= 640 else 1.7
        for kind in KINDS:
            for scale in (1,) if group == "people" else (1, other_scale):
                searches.present(kind, restart, scale, group)
            if arguments.other_clips:
                searches.absent(kind, name, map(restarts.covered, steps), ("painted out", group), name)
            for stranger in strangers:
                case = "another clip", "held out" if stranger in arguments.held_out else group
                searches.absent(kind, stranger, steps, case, f"{stranger} in {name}")
    report(searches, arguments.sheet)


def report(searches, sheet):
    for (*case, wanted), rows in sorted(searches.outcomes.items()):
        failures = [f"{name} {outcome}" for name, outcome in rows if outcome != wanted]
        print(f"{', '.join(case)}: {wanted} in {len(rows) - len(failures)} of {len(rows)}. {'; '.join(failures)}")
    wait, cost = statistics.median(searches.waits or [np.nan]), 1000 * statistics.mean(searches.times)
    print(f"A median of {wait:g} frames until found, at a mean of {cost:.1f} ms of CPU each, learning included")
    if sheet:
        tiles = searches.tiles + [np.zeros_like(searches.tiles[0])] * (-len(searches.tiles) % 12)
        cv2.imwrite(sheet, np.vstack([np.hstack(tiles[row:][:12]) for row in range(0, len(tiles), 12)]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--people", type=Path, help="MOTChallenge sequences")
    parser.add_argument("--tracker", default=DEFAULT_TRACKER)
    parser.add_argument("--held-out", type=lambda text: text.split(","), default=[], help="report these apart")
    parser.add_argument("--gap", type=int, default=restarts.GAP, help="frames that pass unseen, up to the default")
    parser.add_argument(
        "--other-clips", type=int, default=OTHER_CLIPS, choices=range(OTHER_CLIPS + 1), help="0 skips painting out too"
    )
    parser.add_argument("--sheet", help="write a picture of the claims")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        remember(Path(folder), arguments)
        process = multiprocessing.get_context("spawn").Process(target=search, args=(Path(folder), arguments))
        process.start()
        process.join()
    return process.exitcode


if __name__ == "__main__":
    raise SystemExit(main())
