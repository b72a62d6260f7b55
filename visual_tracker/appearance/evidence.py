"""Turns a place's cues into the log odds that it is the target.

The weights are those of a logistic regression on sightings of targets, clutter and decoys, rounded. Each cue is judged
against what is usual for this target, so colour counts only for a target whose colours stand out.
"""

from __future__ import annotations

from typing import NamedTuple

BIAS = -2.4
FIRST = 2.0
PEAK, PEAK_RATIO, RIVAL = 4.0, 3.0, 4.0
LIKENESS_RATIO, DISTINCT_LIKENESS, DISTINCT_COVER = 2.0, 1.5, 4.0
IMPOSTOR, OUTSIDE = 3.5, 4.5
SLIP = 6.0
MAX_RATIO = 1.15
MAX_LEAD = 0.3
"""A look that is this much nearer the target's than any impostor's gains no more."""


class Cues(NamedTuple):
    peak: float
    """The filter's response: near 1 on the very picture that it learnt, and near 0.1 on clutter."""
    rival: float
    """Its highest response elsewhere in the window."""
    cover: float
    """How much the place's colours belong to the target, above the window's mean."""
    likeness: float
    """Of the place's colour histogram to the target's, 0 to 1."""
    first: float = 0.0
    remembered: float = 0.0
    impostor: float = 0.0
    slip: float = 0.0


def weigh(cues: Cues, usual: Cues, visible: float) -> float:
    """`lead` is the look's, over impostors; `visible` is the share of the box that is inside the image."""
    likeness = _ratio(cues.likeness, usual.likeness, 0.05)
    colour = DISTINCT_LIKENESS * (likeness - 0.8) + DISTINCT_COVER * (_ratio(cues.cover, usual.cover, 0.08) - 0.6)
    return (
        BIAS
        + PEAK * cues.peak
        + PEAK_RATIO * _ratio(cues.peak, usual.peak, 0.02)
        - RIVAL * cues.rival
        + LIKENESS_RATIO * (likeness - 1)
        + max(usual.cover, 0.0) * colour
        + IMPOSTOR * min(cues.remembered - cues.impostor, MAX_LEAD)
        + FIRST * cues.first
        - SLIP * cues.slip
        - OUTSIDE * (1 - visible)
    )


def _ratio(value: float, usual: float, noise: float) -> float:
    return min(max((value + noise) / (max(usual, 0.0) + noise), 0.0), MAX_RATIO)
