"""Ranks trackers by what a robot needs, and says in words how far the data bear that ranking out.

The score is the share held minus the share wrong: a tracker that admits a loss beats one that claims something else.
Its intervals are bootstrapped. Neighbouring frames fail together, so what is drawn is sequences, and then stretches or
trials within each. All trackers get the same draws, so that a hard stretch does not hide a steady difference.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from visual_tracker.evaluation.following import Trace
from visual_tracker.evaluation.metrics import claimed_elsewhere, on_target
from visual_tracker.vision.arrays import Array

STRETCHES = 10
MIN_PARTS = 5
"""With fewer stretches or trials, resampling says nothing."""
_MUCH_CHEAPER = 1.5
_DRAWS = 2000
_PERCENTILES = (2.5, 97.5)

Tallies = Array
"""(parts, 2, 3): for each stretch or trial, the sums and then the counts of held, wrong and overlap."""


def stretch_tallies(traces: Sequence[Trace]) -> Tallies:
    """Of one sequence's runs. The first frame of each is left out, since its box was given.

    A label weighs as much as the frames around it, since people put most of theirs where trackers fail.
    """
    labelled = np.concatenate([trace["frame"][trace["annotated"]] for trace in traces])
    first, last = labelled.min(), labelled.max()
    tallies = np.zeros((STRETCHES, 2, 3))
    for trace in traces:
        sums = (on_target(trace), claimed_elsewhere(trace), trace.overlaps * trace.claimed)
        counts = (trace.present, trace["annotated"], trace.present)
        stretches = (trace["frame"].clip(first, last) - first) * STRETCHES // (last - first + 1)
        places = np.flatnonzero(trace["annotated"])
        if len(places) > 1:
            weighted = np.array([sums, counts], float)[..., places] * np.gradient(places)
            np.add.at(tallies, stretches[places[1:]], weighted.transpose(2, 0, 1)[1:])
    return tallies[tallies[:, 1].any(1)]


def trial_tallies(held_and_wrong: Sequence[tuple[float, float]]) -> Tallies:
    return np.array([[(held, wrong, 0), (1, 1, 0)] for held, wrong in held_and_wrong], float)


class Ranking:
    def __init__(self, tallies: Mapping[str, Sequence[Tallies]]) -> None:
        """Each tracker's tallies, for the same sequences and parts."""
        used = {label: [each for each in sequences if len(each)] for label, sequences in tallies.items()}
        self.parts = sum(map(len, next(iter(used.values()), [])))
        self.shares = {label: _mean([_shares(each.sum(0)) for each in used[label]]) for label in used}
        """Held, wrong and overlap."""
        self._drawn = {label: _resampled(used[label]) for label in used if self.parts >= MIN_PARTS}
        self.order = sorted(used, key=lambda label: (-round(self.score(label), 9), -_overlap(self.shares[label])))

    def score(self, label: str) -> float:
        return float(_score(self.shares[label]))

    def interval(self, label: str) -> list[float]:
        return np.percentile(_score(self._drawn[label]), _PERCENTILES).tolist() if self._drawn else [np.nan, np.nan]

    def leads(self, label: str, other: str, measure: Callable[[Array], Array] | None = None) -> bool:
        """Whether the interval of the difference lies above zero."""
        if not self._drawn:
            return False
        ours, theirs = ((measure or _score)(self._drawn[each]) for each in (label, other))
        return bool(np.percentile(ours - theirs, _PERCENTILES[0]) > 1e-9)

    def verdict(self, update_ms: Mapping[str, float], protocol: str) -> dict[str, Any]:
        """The first tracker, those that cannot be told from it, and sentences that say so."""
        best, *others = self.order
        tied = [other for other in others if not self.leads(best, other)]
        return {"best": best, "tied": tied, "text": list(self._sentences(best, tied, update_ms, protocol))}

    def _sentences(self, best: str, tied: list[str], update_ms: Mapping[str, float], protocol: str) -> Iterator[str]:
        if not self.parts:
            yield "Nothing can be said: only the first box is labelled."
            return
        others = self.order[1:]
        if tied:
            yield f"The data cannot tell {_listed([best, *tied])} apart."
        elif others:
            yield f"Run {best}: it is ahead of {_listed(others)} by more than chance."
        for label in self.order[:2]:
            held, wrong, _ = self.shares[label]
            did = "passed {} of the trials" if protocol == "disturbance" else "held the target {} of the time"
            did = "never had the target in view" if np.isnan(held) else did.format(f"{held:.0%}")
            yield f"{label} {did}, and claimed a wrong box {wrong:.0%} of the time."
        if tied and (behind := [other for other in others if other not in tied]):
            yield f"{best} is ahead of {_listed(behind)} by more than chance."
        for label, following in itertools.pairwise(others):
            if following not in tied and not self.leads(label, following):
                yield f"The data cannot tell {label} from {following}."
        if tied and all(self.leads(best, other, _overlap) for other in tied):
            yield f"{best}'s boxes fit the target more closely, which speaks for it."
        for other in tied if self._drawn else ():
            if update_ms[other] * _MUCH_CHEAPER < update_ms[best]:
                yield f"{other} needs less CPU: {update_ms[other]:.1f} ms a frame against {update_ms[best]:.1f}."
        if not self._drawn:
            yield f"There is too little to resample: it takes {MIN_PARTS} trials, or labels spread over the recording."
        elif tied:
            yield f"{best} is the best guess; more labels, on more recordings, would say more."
        if not others:
            yield "To compare, name several trackers with --tracker A,B."


def _shares(sums_and_counts: Array) -> Array:
    """(..., 2, 3) to (..., 3); NaN where nothing was counted."""
    with np.errstate(invalid="ignore"):
        return sums_and_counts[..., 0, :] / sums_and_counts[..., 1, :]


def _mean(shares: Any) -> Array:
    """Over the first axis, and over the sequences to which each share applies."""
    shares = np.array(shares if len(shares) else [[np.nan] * 3])
    with np.errstate(invalid="ignore"):
        return np.nansum(shares, 0) / np.isfinite(shares).sum(0)


def _resampled(sequences: Sequence[Tallies]) -> Array:
    """(draws, 3). The seed is fixed: every tracker needs the same draws, and a report should not change by itself."""
    random = np.random.default_rng(0)
    shares = []
    for tallies in sequences:
        times_drawn = random.multinomial(len(tallies), np.full(len(tallies), 1 / len(tallies)), _DRAWS)
        shares.append(_shares(np.tensordot(times_drawn, tallies, 1)))
    size = (len(sequences), _DRAWS)
    return _mean(np.array(shares)[random.integers(len(sequences), size=size), random.integers(_DRAWS, size=size)])


def _score(shares: Array) -> Array:
    return np.nan_to_num(shares[..., 0]) - np.nan_to_num(shares[..., 1])


def _overlap(shares: Array) -> Array:
    return np.nan_to_num(shares[..., 2])


def _listed(labels: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(labels[:-1]), labels[-1])))
