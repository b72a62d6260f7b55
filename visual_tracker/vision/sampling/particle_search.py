"""Where a particle tracker looks: a wide round of candidates, then a close one around the best of them.

The search also keeps the score that the target usually gets. While the best candidate falls well short of it, the
search widens, returns to where the target was last trusted, and holds the size.
"""

from __future__ import annotations

import numpy as np

from visual_tracker.vision.arrays import Array
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.sampling import candidates

LEAST_WINDOW = 16.0
"""Pixels. A smaller target is followed together with its surroundings."""
MOST_ELONGATION = 5.0
"""A thinner target is, too."""
LEAST_SHRINKAGE = 8.0
"""Pixels. A window's sides do not shrink below this."""
LEAST_SPREAD = 6.0
"""Pixels. A camera's shake does not get smaller with the target."""
CLOSE_SPREAD, SCALE_SPREAD, ASPECT_SPREAD = 0.05, 0.03, 0.01
"""Sigmas of the close round, as fractions of the size."""
PARENTS = 3
FARTHEST = 1.5
"""Target sizes beyond which all jumps are equally unlikely."""
VELOCITY_RATE = 0.5
SIZE_RATE = 0.7
"""The share of a change of size that is believed."""
WIDENING, MOST_WIDENING = 0.25, 2.5
"""Growth of the spread for each doubtful frame, and its limit."""
TRUSTED_RATE, DOUBTED_RATE = 0.1, 0.01
"""How fast the usual score follows. It does so in doubt too, or a real change of look would stop learning for good."""


class ParticleSearch:
    """Candidates are windows: the target's box, grown if it is tiny or thin."""

    def __init__(self, box: Box, image_shape: tuple[int, ...], random: np.random.Generator, spread: float) -> None:
        """`spread` is the wide round's sigma in target sizes."""
        size = np.array(box[2:])
        self._padding = np.maximum(size, max(LEAST_WINDOW, size.max() / MOST_ELONGATION)) / size
        self._frame = np.array(image_shape[1::-1], float)
        self._random, self._spread = random, spread
        self.window = self._last_trusted = box.grown(*self._padding)
        self._velocity = np.zeros(2)
        self._usual: float | None = None
        self.doubtful_frames = 0

    @property
    def box(self) -> Box:
        return self.window.grown(*(1 / self._padding))

    def wide_round(self, count: int) -> Array:
        """Windows (count, 4) around the last one, and around where its motion leads."""
        parents = np.array([self.window, self.window.moved(*self._velocity), self._last_trusted])
        widening = min(1 + WIDENING * self.doubtful_frames, MOST_WIDENING)
        sigma = max(self._spread * self.window.side, LEAST_SPREAD)
        sigmas = sigma * np.resize([0.5, widening], (count, 1))
        return self.confined(candidates.scatter(self._random, parents, count, sigmas))

    def close_round(self, windows: Array, scores: Array, count: int) -> Array:
        """Windows (count, 4) of various sizes around the best of a wide round, which come first."""
        parents = windows[candidates.best_of(scores, PARENTS)]
        sigma = CLOSE_SPREAD * self.window.side
        return self.confined(candidates.scatter(self._random, parents, count, sigma, SCALE_SPREAD, ASPECT_SPREAD))

    def confined(self, windows: Array) -> Array:
        """With their centres inside the frame, and their targets no larger than it."""
        sizes = np.minimum(np.maximum(windows[:, 2:], LEAST_SHRINKAGE), self._frame * self._padding)
        return candidates.boxes_around(candidates.centres(windows).clip(0, self._frame), sizes)

    def distances(self, windows: Array) -> Array:
        """How far windows are from the last one, in its sides and up to FARTHEST, for a motion prior."""
        offsets = candidates.centres(windows) - self.window.centre
        return np.minimum(np.hypot(*offsets.T) / self.window.side, FARTHEST)

    def trusts(self, score: float, share: float) -> bool:
        """Whether a score reaches this share of the usual one."""
        return score > share * max(score if self._usual is None else self._usual, 0)

    def settle(self, window: Box, score: float, share: float) -> None:
        """End the frame on this window, which is trusted if its score reaches `share` of the usual one."""
        trusted = self.trusts(score, share)
        step = np.subtract(window.centre, self.window.centre)
        if trusted:
            growth = np.divide(window[2:], self.window[2:]) ** SIZE_RATE
            self.window = self._last_trusted = self.window.moved(*step).grown(*growth)
            self.doubtful_frames = 0
        else:
            self.window = self.window.moved(*step)
            self.doubtful_frames += 1
        self._velocity += VELOCITY_RATE * (step.clip(-window.side, window.side) - self._velocity)
        usual = score if self._usual is None else self._usual
        self._usual = usual + (TRUSTED_RATE if trusted else DOUBTED_RATE) * (score - usual)

    def forget_motion(self) -> None:
        self._velocity = np.zeros(2)
