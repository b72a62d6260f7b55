"""When a candidate on a lost target is good enough to be claimed. All figures are evidence, in log odds.

It takes more to claim a target again than to keep one, because a confident wrong box is the worst fault.
"""

from __future__ import annotations

import math

import numpy as np

RIVALS, BARS = (-5.5, -3.0, -1.0, 1.0), (-0.2, 0.7, 0.8, 2.5)
"""The bar for a new candidate, by the most that anything else scored while the target was in sight."""
AT_ONCE = 1.5
"""One frame that clears the bar by this much is enough."""
FIRST_DOUBT, BELIEF_RATE = 0.7, 0.3
UNBROKEN_BAR, UNBROKEN_FOR = -0.3, 2.0
"""The bar for what has been followed ever since the loss, and the seconds over which it rises to the others'."""


def bar_for(distractor_evidence: float) -> float:
    """The evidence that a new candidate needs, which is more where there are look-alikes."""
    return float(np.interp(distractor_evidence, RIVALS, BARS))


class Belief:
    """The evidence for one candidate, over the frames in which it has been followed."""

    def __init__(self) -> None:
        self.evidence = self._latest = -math.inf

    def add(self, evidence: float) -> None:
        before = self.evidence if self.evidence > -math.inf else min(evidence, 0.0) - FIRST_DOUBT
        self.evidence, self._latest = before + BELIEF_RATE * (evidence - before), evidence

    def verified(self, distractor_evidence: float, unbroken_for: float = math.inf) -> bool:
        """`unbroken_for` is the seconds since the loss, for a candidate that was followed through all of them."""
        bar = bar_for(distractor_evidence)
        eased = UNBROKEN_BAR + (bar - UNBROKEN_BAR) * min(unbroken_for / UNBROKEN_FOR, 1.0)
        return self._latest > bar + AT_ONCE or min(self.evidence, self._latest) > eased
