import numpy as np
import pytest
from scipy import fft, ndimage

from visual_tracker.vision.boxes import Box
from visual_tracker.vision.correlation import responses
from visual_tracker.vision.correlation.regularised import RegularisedFilter
from visual_tracker.vision.correlation.responses import KernelFilter, bell, find_peak, taper
from visual_tracker.vision.correlation.windows import Window
from visual_tracker.vision.poses import Pose


def noise(seed, shape):
    smooth = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), (0, 0.7, 0.7), mode="wrap")
    return smooth.astype(np.float32)


def test_the_kernel_filter_equals_ridge_regression_on_every_shift():
    shape, side = (6, 8), 10.0
    learnt, seen = noise(0, (3, *shape)), noise(1, (3, *shape))

    def shifts(features):
        tapered = features.astype(float) * taper(shape)
        return np.array([np.roll(tapered, (-row, -column), (1, 2)).ravel() for row, column in np.ndindex(shape)])

    def kernel(first, second):
        return np.exp(-((first[:, None] - second) ** 2).mean(2) / responses.KERNEL_SIGMA**2)

    labels = bell(shape, responses.LABEL_SIGMA * side).ravel()
    dual = np.linalg.solve(kernel(shifts(learnt), shifts(learnt)) + responses.RIDGE * np.eye(labels.size), labels)
    expected = kernel(shifts(seen), shifts(learnt)) @ dual
    np.testing.assert_allclose(KernelFilter(learnt, side).respond(seen).ravel(), expected, atol=2e-3)


def test_a_peak_is_found_between_cells():
    right, down, _ = find_peak(bell((20, 24), 2.0, (-3.3, 4.25)))
    assert (right, down) == pytest.approx((4.25, -3.3), abs=0.03)


def test_a_flat_response_does_not_move_the_target():
    assert find_peak(np.full((8, 8), 0.3, np.float32)) == (0, 0, 0)


@pytest.mark.parametrize("shape", [(32, 32), (48, 80)])
def test_the_regularised_filter_finds_its_target_on_a_new_background_in_a_map_of_any_size(shape):
    learnt, seen = noise(0, (8, 32, 32)), noise(1, (8, *shape))
    row, column = shape[0] // 2 - 5, shape[1] // 2 + 7
    seen[:, row - 5 : row + 6, column - 5 : column + 6] = learnt[:, 11:22, 11:22]
    response = RegularisedFilter(fft.rfft2(learnt), (10, 10)).respond(fft.rfft2(seen))
    right, down, height = find_peak(response)
    assert (right / 2, down / 2) == pytest.approx((7, -5), abs=0.2)
    assert height > 2 * response[:, : 2 * column - 10].max()


def test_the_regularised_filter_learns_a_new_look_off_centre_and_keeps_the_old():
    old, new = fft.rfft2(noise(0, (8, 32, 32))), fft.rfft2(noise(1, (8, 32, 32)))
    learner = RegularisedFilter(old, (10, 10))
    for _ in range(15):
        learner.learn(new, 3.0, -2.0, 2.0)
    assert find_peak(learner.respond(new))[:2] == pytest.approx((6, -4), abs=0.4)
    assert find_peak(learner.respond(old))[:2] == pytest.approx((0, 0), abs=0.4)


def test_a_window_moves_a_turned_target_along_its_own_axes():
    window, pose = Window((32, 32), (8.0, 4.0)), Pose(Box.around(100, 100, 20, 40), np.pi / 2)
    assert window.moved(pose, 2, 0).box.centre == pytest.approx((100, 110))
    assert pose.upright == pytest.approx(Box.around(100, 100, 40, 20))
