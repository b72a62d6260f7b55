"""An extreme learning machine that regresses on pairs (Deng et al., Neurocomputing 261, 2017).

The output is a linear function of fixed random sigmoid nodes. It should differ by 1 between target and background,
and by 0 between the target now and in the past. A mean over all pairs needs only each set's mean and covariance, so
the pairs are never listed, and summing the normal equations over frames is the OS-ELM recursion.
"""

from __future__ import annotations

import numpy as np
from scipy import linalg

from visual_tracker.vision.arrays import Array


class PairwiseElm:
    def __init__(
        self,
        random: np.random.Generator,
        inputs: int,
        nodes: int,
        ridge: float,
        target_pairs: float,
        memory: float = 1.0,
    ) -> None:
        """`target_pairs` weighs those pairs against the others. Each lesson scales the earlier ones by `memory`."""
        self._input_weights = _orthogonal(random, inputs, nodes)
        self._biases = random.uniform(-1, 1, nodes).astype(np.float32)
        self._ridge, self._target_pairs, self._memory = ridge, target_pairs, memory
        self._gram = np.zeros((nodes, nodes))
        self._gap = np.zeros(nodes)
        self.output_weights = np.zeros(nodes, np.float32)

    def hidden(self, features: Array) -> Array:
        """Node outputs (n, nodes) for float32 features (n, inputs) of about unit norm."""
        return 0.5 + 0.5 * np.tanh((features @ self._input_weights + self._biases) / 2)

    def learn(self, target: Array, background: Array, past: Array) -> None:
        """Add one frame's pairs, given as the node outputs of its three sets."""
        gap = target.mean(0) - background.mean(0)
        drift = target.mean(0) - past.mean(0)
        rows = np.vstack(
            [
                _spread(target, 1 + self._target_pairs),
                _spread(background, 1),
                _spread(past, self._target_pairs),
                gap,
                self._target_pairs**0.5 * drift,
            ]
        )
        self._gram *= self._memory
        self._gram += rows.T @ rows
        self._gap = self._memory * self._gap + gap
        system = self._gram.copy()
        system.flat[:: len(system) + 1] += self._ridge
        factor = linalg.cho_factor(system.T, overwrite_a=True, check_finite=False)
        self.output_weights = linalg.cho_solve(factor, self._gap, check_finite=False).astype(np.float32)


def _spread(samples: Array, weight: float) -> Array:
    """Rows whose Gram matrix is `weight` times the samples' covariance."""
    return (samples - samples.mean(0)) * (weight / len(samples)) ** 0.5


def _orthogonal(random: np.random.Generator, inputs: int, nodes: int) -> Array:
    """Random weights of unit variance that, unlike independent ones, lose no direction of the input."""
    most, fewest = max(inputs, nodes), min(inputs, nodes)
    weights = np.linalg.qr(random.standard_normal((most, fewest)))[0] * most**0.5
    return np.ascontiguousarray(weights if inputs >= nodes else weights.T, np.float32)
