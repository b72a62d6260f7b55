"""Position, velocity and following in the test world, with noise and drifting odometry.

scripts/with-ros python3 benchmarks/world_frame.py watch chase spin
"""

import argparse
import itertools

import numpy as np
from node_bench import print_row

from support import world_trials as trials
from visual_tracker.threads import limit_opencv_threads


def watch(seeds, **options):
    print_row(
        "Person",
        "Estimated (%)",
        "Position, 95th percentile (m)",
        "Worst",
        "Velocity, 95th percentile (m/s)",
        "Worst",
        "In the 95% ellipse (%)",
    )
    for behaviour in ("stands", "walks", "is crossed"):
        runs = [trials.errors(trials.watch(seed, behaviour, **options)) for seed in seeds]
        position, is_inside, velocity, is_estimated = map(np.concatenate, zip(*runs, strict=True))
        figures = (f"{np.percentile(each, share):.2f}" for each in (position, velocity) for share in (95, 100))
        print_row(behaviour, 100 * is_estimated.mean(), *figures, 100 * is_inside.mean())


def chase(seeds, **options):
    print_row(
        "Camera",
        "Runs",
        "Always within 0.3 m at 1 m/s",
        "Median of their worst errors (m)",
        "Nearest (m)",
        "In the 95% ellipse (%)",
    )
    for mount in trials.MOUNTS:
        runs = [trials.chase(seed, mount, **options) for seed in seeds]
        worst = np.array([trials.worst_gap(steps) for steps in runs])
        nearest = min(step.truth.distance for steps in runs for step in steps)
        inside = np.mean([trials.errors(steps).is_inside.mean() for steps in runs])
        print_row(mount, len(runs), np.sum(worst < 0.3), f"{np.median(worst):.2f}", f"{nearest:.2f}", 100 * inside)


def spin(seeds, **options):
    print_row("Bystander", "Transforms", "Runs", "Held, or back within two frames", "Took the bystander")
    for twins, transforms in itertools.product((False, True), (True, False)):
        runs = [trials.spin(seed, twins, transforms=transforms, **options) for seed in seeds]
        held = sum(trials.frames_missed(steps) <= 2 for steps in runs)
        print_row("twin" if twins else "stranger", transforms, len(runs), held, sum(map(trials.claims_another, runs)))


def main():
    parts = {part.__name__: part for part in (watch, chase, spin)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--first", type=int, default=4000, help="the first seed; those below 4000 were tuned on")
    parser.add_argument("--runs", type=int, default=10, help="for each row")
    parser.add_argument("--no-depth", action="store_true", help="take the range from the person's height")
    options = parser.parse_args()
    limit_opencv_threads()
    for part in options.parts:
        parts[part](range(options.first, options.first + options.runs), depth=not options.no_depth)
        print()


if __name__ == "__main__":
    main()
