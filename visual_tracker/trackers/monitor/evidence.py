"""Evidence is the log odds that a place is the target: the sum of the cues' terms, each times its fitted weight."""

from __future__ import annotations

import json
from pathlib import Path

Terms = dict[str, float]

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
"""Written by scripts/fit_evidence.py."""
WEIGHTS: Terms = json.loads(WEIGHTS_FILE.read_text())

LOSE_BELOW = -1.5
TAKE_ABOVE, TAKE_AT_ONCE_ABOVE = 0.5, 3.0
"""It takes more to claim a target again than to keep one, because a confident wrong box is the worst fault."""
TAKE_APPEARANCE_ABOVE = -0.3
"""No circumstance makes up for less."""
LEARN_FROM, LEARN_FULLY = -2.0, 1.0


def weigh(terms: Terms, weights: Terms = WEIGHTS) -> float:
    return sum(weights[name] * value for name, value in terms.items())


def learning_weight(evidence: float) -> float:
    return ramp(evidence, LEARN_FROM, LEARN_FULLY)


def ramp(value: float, zero_at: float, one_at: float) -> float:
    return min(max((value - zero_at) / (one_at - zero_at), 0.0), 1.0)
