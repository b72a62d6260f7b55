"""Fits the monitor's weights on annotated footage, and writes them to visual_tracker/trackers/monitor/weights.json.

Usage: scripts/with-ros python3 scripts/fit_evidence.py SEQUENCES [--stages appearance,taking,confidence]

Each stage is a logistic regression on what the tracker meets when it runs with the weights so far:
  appearance   the target against strangers and clutter
  taking       what a candidate's circumstances add to that, after a loss
  confidence   the chance that a claimed box overlaps the target by more than 0.5
A new term needs only a first weight in that file, which may be 0.
"""

import argparse
import collections
import functools
import json
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from visual_tracker.threads import use_one_thread

use_one_thread()

import numpy as np  # noqa: E402
from scipy import optimize, special  # noqa: E402

from fitting import samples, trials  # noqa: E402
from visual_tracker.trackers.monitor.evidence import WEIGHTS, WEIGHTS_FILE  # noqa: E402

EVENTS = {
    "appearance": ("decoy", "crossing", "darken", "slow_cover", "roomy_box"),
    "taking": ("decoy", "occlusion", "jump", "absence"),
    "confidence": (),
}
BIASES = ("bias", "taking", "confidence_bias")
"""All other terms are written so that more speaks for the target, and their weights cannot be negative."""
BY_HAND = ("foreseen", "partner")
"""These need a robot's transforms or a network, which the footage does not have."""
RIDGE = 3e-4
CROWD_WEIGHT, SLIDE_WEIGHT = 2.0, 3.0
WRONG_TAKE_COST = 5.0
"""Against one more frame of being lost."""
HOPELESS_SHARE = 0.03
"""Of candidates: those after the model has learnt the wrong thing, and people whose annotation has ended."""
SHORT_RUN, RUN_POWER = 30, 0.7
"""A run's frames are much alike, so n of them count as about n to the power of 1 - RUN_POWER."""


def fit(names, rows, weights, offsets=0.0, hopeless=0.0):
    """`hopeless` is the share of wrong samples that look just like the target."""
    terms = np.array([[row.terms[name] for name in names] for row in rows])
    signs, scales = np.array([1 if row.is_right else -1 for row in rows]), terms.std(0) + 0.02
    terms, weights, free = terms / scales, weights / weights.sum(), np.isin(names, BIASES)
    noise = np.where(signs < 0, hopeless, 0.0) + 1e-30

    def loss(coefficients):
        odds, penalty = terms @ coefficients + offsets, RIDGE * ~free * coefficients
        chance = special.expit(signs * odds)
        likelihood = noise + (1 - noise) * chance
        slopes = signs * (1 - noise) * chance * (1 - chance) / likelihood
        return penalty @ coefficients - weights @ np.log(likelihood), 2 * penalty - terms.T @ (weights * slopes)

    bounds = [(None if each else 0, None) for each in free]
    best = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds)
    return {name: round(float(weight), 2) for name, weight in zip(names, best.x / scales, strict=True)}


def gathered(runs, roles, run_power=RUN_POWER, crowd_weight=CROWD_WEIGHT):
    """The samples with these roles, and a weight for each."""
    rows, weights = [], []
    for task, run in runs:
        chosen = [sample for sample in run if sample.role in roles]
        counts = collections.Counter((sample.is_right, sample.role == "stranger") for sample in chosen)
        share = crowd_weight if task.kind == "people" else 1.0
        rows += chosen
        weights += [share / max(counts[row.is_right, row.role == "stranger"], SHORT_RUN) ** run_power for row in chosen]
    return rows, np.array(weights)


def fit_appearance(runs):
    """Half of the weight goes to the target, a quarter to strangers, and a quarter to all else."""
    rows, weights = gathered(runs, ("kept", "candidate", "stranger"))
    right, roles = np.array([row.is_right for row in rows]), np.array([row.role for row in rows])
    weights[~right & (roles == "kept")] *= SLIDE_WEIGHT
    for group, share in ((right, 2), (roles == "stranger", 1), (~right & (roles != "stranger"), 1)):
        weights[group] *= share / weights[group].sum()
    return fit(list(next(row for row in rows if row.role == "kept").terms), rows, weights)


def fit_taking(runs):
    rows, weights = gathered(runs, ("candidate",), run_power=0.5)
    weights[[not row.is_right for row in rows]] *= WRONG_TAKE_COST
    appearance = gathered(runs, ("kept",))[0][0].terms
    offsets = np.array([sum(WEIGHTS[name] * row.terms[name] for name in appearance) for row in rows])
    return fit(
        [name for name in rows[0].terms if name not in (*appearance, *BY_HAND)], rows, weights, offsets, HOPELESS_SHARE
    )


def fit_confidence(runs):
    """Crowds count most: a confidence that is honest there is only too modest elsewhere."""
    rows, weights = gathered(runs, ("claimed",), run_power=0, crowd_weight=3 * CROWD_WEIGHT)
    return fit(list(rows[0].terms), rows, weights)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sequences", type=Path, help="a folder with people, otb, vot, uav and handheld in it")
    parser.add_argument("--stages", type=lambda text: text.split(","), default=list(EVENTS))
    arguments = parser.parse_args()
    stages = {"appearance": fit_appearance, "taking": fit_taking, "confidence": fit_confidence}
    for stage in arguments.stages:
        tasks = trials.plan(arguments.sequences, EVENTS[stage])
        record = functools.partial(samples.record, weights=dict(WEIGHTS), stage=stage)
        with ProcessPoolExecutor() as pool:
            runs = [(task, run) for task, each in zip(tasks, pool.map(record, tasks), strict=True) for run in each]
        fitted = stages[stage](runs)
        print(stage, fitted, flush=True)
        WEIGHTS.update(fitted)
        WEIGHTS_FILE.write_text(json.dumps(WEIGHTS, indent=2) + "\n")


if __name__ == "__main__":
    main()
