"""Is a range ever too long? Seeded closed-loop runs in the test world, with the default tracker and follower.

scripts/with-ros python3 benchmarks/range_safety.py --first 2000 --runs 240
scripts/with-ros python3 benchmarks/range_safety.py --first 2017 --runs 1 --sheet run.png
"""

import argparse
import collections

import numpy as np

from support.range_trials import BOX_FAULTS, TOO_LONG, TOO_NEAR, score, trial
from support.world import film
from visual_tracker.threads import limit_opencv_threads

HEADINGS = (
    "Person, range from",
    "Runs",
    "Runs with a range over 15% long",
    "Runs that drove too near",
    "Longest range over truth",
    "Median",
    "Upright frames with a range",
    "Of those tracked",
)


def row(name, scores):
    ratios = np.concatenate([each.ratios for each in scores])
    upright, claimed, ranged = np.sum([(each.upright, each.claimed, each.ranged) for each in scores], axis=0)
    too_long = sum((each.ratios > TOO_LONG).any() for each in scores)
    too_near = sum(each.nearest_driving < TOO_NEAR for each in scores)
    sizes = f"{ratios.max():.2f} | {np.median(ratios):.2f}" if len(ratios) else " | "
    shares = f"{ranged / upright:.1%} | {ranged / claimed:.1%}"
    return f"| {name} | {len(scores)} | {too_long} | {too_near} | {sizes} | {shares} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first", type=int, default=2000, help="the first seed; those below 2000 were tuned on")
    parser.add_argument("--runs", type=int, default=240)
    parser.add_argument("--box-fault", choices=BOX_FAULTS, default="none", help="spoil the tracker's boxes")
    parser.add_argument("--wander", action="store_true", help="long runs, with range from height, to show drift")
    parser.add_argument("--transforms", action="store_true", help="give the tracker the robot's odometry and mount")
    parser.add_argument("--sheet", help="save pictures of the last run in this file")
    arguments = parser.parse_args()
    limit_opencv_threads()

    groups = collections.defaultdict(list)
    for seed in range(arguments.first, arguments.first + arguments.runs):
        scenario = trial(seed, arguments.wander)
        steps = scenario.run(arguments.box_fault, transforms=arguments.transforms, keep_images=bool(arguments.sheet))
        result = score(steps)
        groups[f"{scenario.behaviour}, {'depth' if scenario.depth else 'height'}"].append(result)
        longest = result.ratios.max(initial=0)
        if longest > TOO_LONG or result.nearest_driving < TOO_NEAR or result.ranged < 0.8 * result.upright:
            print(
                f"seed {seed} ({scenario}): up to {longest:.2f} times, drove at {result.nearest_driving:.2f} m;"
                f" {result.upright} upright, {result.claimed} tracked, {result.ranged} ranged",
                flush=True,
            )
    if arguments.sheet:
        film(steps, arguments.sheet)
    print(f"\n| {' | '.join(HEADINGS)} |\n|---|{'--:|' * (len(HEADINGS) - 1)}")
    for name, scores in [*sorted(groups.items()), ("all", [each for group in groups.values() for each in group])]:
        print(row(name, scores))


if __name__ == "__main__":
    main()
