import numpy as np
import pytest

from visual_tracker.vision.features.histograms import IntegralHistogram
from visual_tracker.vision.features.hue import hue_bins
from visual_tracker.vision.features.lbp import MARGIN, binary_patterns


@pytest.mark.parametrize("box", [(0, 0, 42, 30), (5, 7, 12, 18), (-6, -3, 15, 12), (33, 21, 18, 18)])
def test_integral_histograms_equal_direct_counts(box):
    random = np.random.default_rng(0)
    labels = np.stack([random.integers(0, 20, (30, 42)), random.integers(20, 32, (30, 42))]).astype(np.uint8)
    counts = IntegralHistogram(labels, 32).counts(np.array([box], float), grid=3)[0]
    x, y, width, height = box
    for row, column in np.ndindex(3, 3):
        top, bottom = (max(y + edge * height // 3, 0) for edge in (row, row + 1))
        left, right = (max(x + edge * width // 3, 0) for edge in (column, column + 1))
        direct = np.bincount(labels[:, top:bottom, left:right].ravel(), minlength=32)
        np.testing.assert_array_equal(counts[row, column], direct)


def test_binary_patterns_equal_a_comparison_of_each_pixels_neighbours():
    grey = np.random.default_rng(0).integers(0, 12, (9, 11)).astype(np.uint8)
    patterns, levels = binary_patterns(grey), grey.astype(int)
    for y, x in np.ndindex(7, 9):
        ring = levels[y : y + 3, x : x + 3].ravel()
        bits = [ring[place] - ring[8 - place] > MARGIN for place in (0, 1, 2, 5)]
        assert patterns[y + 1, x + 1] == np.dot(bits, [1, 2, 4, 8])


def test_hue_ignores_brightness_and_grey_pixels_go_by_intensity():
    red, dark_red, green, blue, black, white = hue_bins(
        np.uint8([[(0, 0, 255), (0, 0, 60), (0, 255, 0), (255, 0, 0), (2, 0, 5), (255, 250, 255)]]), 8, 4
    )[0]
    assert (red, dark_red, green, blue, black, white) == (0, 0, 2, 5, 8, 11)
