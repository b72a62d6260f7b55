"""Where the target was heading while it was surely seen, which is where it should come out of a crossing."""

from __future__ import annotations

import collections
import itertools
import math

from visual_tracker.vision.poses import Pose

SPAN = 1.0
"""Seconds of sure sightings that the velocity is taken over."""
LAG = 0.3
"""Seconds. The very last sightings may already have been drawn along by what covers the target."""
LEGS = 8
"""Into which the span is cut to measure the path, so that a box's jitter adds little."""
PERSISTENCE = 2.0
"""Seconds over which an unseen target's velocity fades."""


class Course:
    """Places and velocities are complex pixels, as that is the lightest 2-vector."""

    def __init__(self, time: float, pose: Pose) -> None:
        self._past = collections.deque([(time, complex(*pose.box.centre))])
        self._shift = 0j

    def observe(self, time: float, pose: Pose) -> None:
        self._past.append((time, complex(*pose.box.centre) - self._shift))
        while self._past[1][0] < time - SPAN - LAG:
            self._past.popleft()

    def shift(self, right: float, down: float) -> None:
        """The camera has moved the picture."""
        self._shift += complex(right, down)

    @property
    def wandering(self) -> tuple[float, float]:
        """How straight it has gone, from 0 to 1, and its speed along its path in pixels a second."""
        times, places = zip(*self._past, strict=True)
        corners = places[:: max(len(places) // LEGS, 1)]
        path = sum(abs(end - start) for start, end in itertools.pairwise(corners))
        return abs(corners[-1] - corners[0]) / (path + 1e-6), path / max(times[-1] - times[0], LAG)

    def at(self, time: float) -> tuple[complex, complex]:
        """The place and the velocity."""
        (start, first), newest = self._past[0], self._past[-1]
        end, last = next((each for each in reversed(self._past) if start + LAG < each[0] <= newest[0] - LAG), newest)
        velocity = (last - first) / max(end - start, LAG)
        return last + self._shift + velocity * PERSISTENCE * (1 - math.exp((end - time) / PERSISTENCE)), velocity
