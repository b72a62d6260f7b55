"""Turns a place's cues into the log odds that it is the target.

The weights started as a logistic regression on sightings of targets, clutter and decoys. Cues are judged against what
is mean for this target, so colour counts only for a target whose colours stand out.
"""

from __future__ import annotations

from typing import NamedTuple

BIAS = -2.0
PEAK, PEAK_RATIO, SECOND_PEAK = 4.0, 3.0, 4.0
LIKENESS_RATIO, DISTINCT_LIKENESS, DISTINCT_COVER = 2.0, 1.5, 4.0
EVEN_LIKENESS, EVEN_COVER = 0.8, 0.6
"""The ratios at which colour speaks neither for a place nor against it."""
FIRST, MARGIN, OUTSIDE = 1.0, 3.5, 4.5
LOSE_BELOW = -1.5
LEARN_FROM, LEARN_FULLY = -2.0, 1.0
DISTINCT_ABOVE, COVER_SLACK = 0.5, 0.1
MAX_RATIO, MAX_MARGIN = 1.15, 0.3


class Cues(NamedTuple):
    peak: float
    """The long-term filter's response: about 0.5 on the target, and 0.1 on clutter."""
    second_peak: float
    """Its highest response elsewhere in the window."""
    foreground: float
    """How much the place's colours belong to the target, above the window's mean."""
    likeness: float
    """Of the place's colour histogram to the target's."""
    first: float = 0.0
    """Its look's cosine with the first frame's."""
    margin: float = 0.0
    """Its look's best cosine with the target's looks, less its best with an distractor's."""
    outside: float = 0.0
    """The share of its box that is outside the image."""


def weigh(cues: Cues, mean: Cues) -> float:
    likeness, foreground = _ratio(cues.likeness, mean.likeness, 0.05), _ratio(cues.foreground, mean.foreground, 0.08)
    colour = DISTINCT_LIKENESS * (likeness - EVEN_LIKENESS) + DISTINCT_COVER * (foreground - EVEN_COVER)
    return (
        BIAS
        + PEAK * cues.peak
        + PEAK_RATIO * _ratio(cues.peak, mean.peak, 0.02)
        - SECOND_PEAK * cues.second_peak
        + LIKENESS_RATIO * (likeness - 1)
        + max(mean.foreground, 0.0) * colour
        + FIRST * cues.first
        + MARGIN * min(cues.margin, MAX_MARGIN)
        - OUTSIDE * cues.outside
    )


def learning_weight(evidence: float) -> float:
    return min(max((evidence - LEARN_FROM) / (LEARN_FULLY - LEARN_FROM), 0.0), 1.0)


def most_covered(cues: Cues, mean: Cues) -> float:
    """While a target's distinctive colours fill its box, it has changed its shape and is not covered."""
    if mean.foreground < DISTINCT_ABOVE:
        return 1.0
    return COVER_SLACK + 2 * max(1 - cues.foreground / mean.foreground, 1 - cues.likeness / (mean.likeness + 1e-6), 0.0)


def _ratio(value: float, mean: float, noise: float) -> float:
    return min(max((value + noise) / (max(mean, 0.0) + noise), 0.0), MAX_RATIO)
