"""Histograms of many boxes at a cost that does not depend on their size, from an integral image."""

from __future__ import annotations

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array


class IntegralHistogram:
    def __init__(self, labels: Array, bins: int) -> None:
        """`labels` is uint8 (features, height, width): each pixel's bin for each feature, all below `bins`."""
        _, height, width = labels.shape
        votes = np.zeros((height, width, bins), np.uint8)
        first_bins = np.arange(0, votes.size, bins).reshape(height, width)
        for feature in labels:
            votes.ravel()[first_bins + feature] = 1
        self._sums = cv2.integral(votes).reshape(-1, bins)
        self._height, self._width = height, width

    def counts(self, boxes: Array, grid: int) -> Array:
        """Counts (n, grid, grid, bins) in the cells of boxes (n, 4), whose edges go to the nearest pixel's."""
        fractions = np.arange(grid + 1) / grid
        columns = np.rint(boxes[:, :1] + boxes[:, 2:3] * fractions).astype(np.intp).clip(0, self._width)
        rows = np.rint(boxes[:, 1:2] + boxes[:, 3:4] * fractions).astype(np.intp).clip(0, self._height)
        corners = self._sums.take(rows[:, :, None] * (self._width + 1) + columns[:, None, :], axis=0)
        strips = corners[:, 1:] - corners[:, :-1]
        return (strips[:, :, 1:] - strips[:, :, :-1]).astype(np.float32)
