"""Turns a place's cues into the log odds that it is the target.

The weights started as a logistic regression on sightings of targets, clutter and decoys. Cues are judged against what
is usual for this target, so colour counts only for a target whose colours stand out.
"""

from __future__ import annotations

from typing import NamedTuple

BIAS = -2.0
PEAK, PEAK_RATIO, RIVAL = 4.0, 3.0, 4.0
LIKENESS_RATIO, DISTINCT_LIKENESS, DISTINCT_COVER = 2.0, 1.5, 4.0
EVEN_LIKENESS, EVEN_COVER = 0.8, 0.6
"""The ratios at which colour speaks neither for a place nor against it."""
FIRST, LEAD, SLIP, OUTSIDE = 1.0, 3.5, 5.0, 4.5
DISTINCT_ABOVE, COVER_SLACK = 0.5, 0.1
MAX_RATIO, MAX_LEAD = 1.15, 0.3


class Cues(NamedTuple):
    peak: float
    """The steady filter's response: about 0.5 on the target, and 0.1 on clutter."""
    rival: float
    """Its highest response elsewhere in the window."""
    cover: float
    """How much the place's colours belong to the target, above the window's mean."""
    likeness: float
    """Of the place's colour histogram to the target's."""
    first: float = 0.0
    """Its look's cosine with the first frame's."""
    lead: float = 0.0
    """Its look's best cosine with the target's looks, less its best with an impostor's."""
    slip: float = 0.0
    """How much better it matches what was beside the target than the target."""
    outside: float = 0.0
    """The share of its box that is outside the image."""


def weigh(cues: Cues, usual: Cues) -> float:
    likeness, cover = _ratio(cues.likeness, usual.likeness, 0.05), _ratio(cues.cover, usual.cover, 0.08)
    colour = DISTINCT_LIKENESS * (likeness - EVEN_LIKENESS) + DISTINCT_COVER * (cover - EVEN_COVER)
    return (
        BIAS
        + PEAK * cues.peak
        + PEAK_RATIO * _ratio(cues.peak, usual.peak, 0.02)
        - RIVAL * cues.rival
        + LIKENESS_RATIO * (likeness - 1)
        + max(usual.cover, 0.0) * colour
        + FIRST * cues.first
        + LEAD * min(cues.lead, MAX_LEAD)
        - SLIP * cues.slip
        - OUTSIDE * cues.outside
    )


def most_covered(cues: Cues, usual: Cues) -> float:
    """While a target's distinctive colours fill its box, it has changed its shape and is not covered."""
    if usual.cover < DISTINCT_ABOVE:
        return 1.0
    return COVER_SLACK + 2 * max(1 - cues.cover / usual.cover, 1 - cues.likeness / (usual.likeness + 1e-6), 0.0)


def _ratio(value: float, usual: float, noise: float) -> float:
    return min(max((value + noise) / (max(usual, 0.0) + noise), 0.0), MAX_RATIO)
