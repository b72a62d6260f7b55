"""How often a freeze is caught within half a second, and how often a camera that works is taken for frozen.

scripts/with-ros python3 benchmarks/frozen_cameras.py VIDEO...
"""

import argparse
import copy
import itertools

import numpy as np

from support.world import Person, Sensor, World, follow
from visual_tracker.media.sources.opening import open_source
from visual_tracker.stamps import SECOND
from visual_tracker.targets.stream.freezes import FreezeDetector

TRIAL_EVERY = 10
"""Frames."""
RUNS = 6


def tally(images, rate):
    """Frames, false alarms, staged freezes, and those that were caught."""
    detector, counts = FreezeDetector(), np.zeros(4, int)
    for index, image in enumerate(images):
        detector.see(image, round(index * SECOND / rate))
        counts[:2] += 1, detector.is_frozen
        if index and not index % TRIAL_EVERY:
            trial = copy.deepcopy(detector)
            for repeat in range(1, int(rate / 2) + 1):
                trial.see(image, round((index + repeat) * SECOND / rate))
            counts[2:] += 1, trial.is_frozen
    return counts


def footage(path, start):
    with open_source(path) as source:
        return tally((frame.image for frame in itertools.islice(source, start, None)), source.rate)


def simulated(seed, noise):
    """A robot closes on a person who walks for a while, and both come to rest."""
    random = np.random.default_rng(seed)
    route = [(0, random.uniform(2, 3), random.uniform(-0.5, 0.5)), (random.uniform(1, 3), 3, random.uniform(-0.5, 0.5))]
    steps = follow(World([Person(route)], sensor=Sensor(noise=noise)), 10, 15, depth=True, keep_images=True)
    return tally((step.image for step in steps), 15)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+")
    parser.add_argument("--start", type=int, default=0, help="frames to leave out of each")
    options = parser.parse_args()
    print("Frames, false alarms, staged freezes, caught")
    print("Footage", sum(footage(path, options.start) for path in options.videos))
    for noise in (0, 2):
        print(f"Test world, noise {noise}", sum(simulated(seed, noise) for seed in range(RUNS)))
