import numpy as np
import pytest
from sklearn import linear_model

from visual_tracker.appearance.sparse.lasso import Lasso


@pytest.mark.parametrize(("count", "length"), [(20, 36), (50, 36), (120, 30)])
@pytest.mark.parametrize("penalty", [0.01, 0.1])
def test_batched_codes_are_scikit_learns(count, length, penalty):
    random = np.random.default_rng(0)
    atoms, signals = np.split(random.standard_normal((count + 5, length), np.float32) / length**0.5, [count])
    slow = linear_model.Lasso(penalty / length, fit_intercept=False, tol=1e-10, max_iter=100_000)
    expected = slow.fit(atoms.T.astype(float), signals.T.astype(float)).coef_
    codes = Lasso(atoms, penalty, stiffness=3 * penalty).codes(signals, steps=2000)
    np.testing.assert_allclose(codes, expected, atol=1e-3)


def test_a_blank_signal_has_no_code():
    assert not Lasso(np.eye(4), 0.1, 1.0).codes(np.zeros((2, 4), np.float32), steps=5).any()
