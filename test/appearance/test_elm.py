import numpy as np
import pytest

from visual_tracker.appearance.pairwise.elm import PairwiseElm

INPUTS, NODES, RIDGE = 12, 20, 0.05


def differences(first, second):
    return (first[:, None] - second[None]).reshape(-1, NODES).astype(float)


@pytest.mark.parametrize(("target_pairs", "memory"), [(1.0, 1.0), (0.0, 1.0), (3.0, 0.8)])
def test_sequential_updates_equal_the_batch_solution_on_explicit_pairs(target_pairs, memory):
    random = np.random.default_rng(0)
    elm = PairwiseElm(random, INPUTS, NODES, RIDGE, target_pairs, memory)
    rows, wanted = [RIDGE**0.5 * np.eye(NODES)], [np.zeros(NODES)]
    for age in (3, 2, 1, 0):
        target, background, past = (
            elm.hidden(random.normal(mean, 0.2, (count, INPUTS)).astype(np.float32))
            for mean, count in ((0.2, 5), (-0.1, 9 + age), (0.15, 7 - age))
        )
        elm.learn(target, background, past)
        for others, weight, gap in ((background, 1, 1), (past, target_pairs, 0)):
            pairs = differences(target, others)
            root = (weight * memory**age / len(pairs)) ** 0.5
            rows.append(root * pairs)
            wanted.append(np.full(len(pairs), root * gap))
    batch = np.linalg.lstsq(np.vstack(rows), np.concatenate(wanted), rcond=None)[0]
    np.testing.assert_allclose(elm.output_weights, batch, atol=1e-4)
