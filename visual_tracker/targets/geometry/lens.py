"""Pixels to viewing rays, by a sensor_msgs/CameraInfo (REP 104)."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array

PINHOLE_MODELS = {"plumb_bob": 5, "rational_polynomial": 14}
"""The most coefficients that each takes."""

CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-4)
"""OpenCV's default of five steps leaves a degree of error in the corners of a wide lens."""

MAX_SLOPE = 100.0
"""Of a ray, or 89.4°. OpenCV marks a fisheye pixel that it cannot undistort with a far larger one."""

ASPECT_TOLERANCE = 0.02

_undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # OpenCV 5 merged the two.


class Camera:
    def __init__(self, info: Any, rectified: bool = False) -> None:
        """`info` is rclpy's or rosbags', of ROS 2 or ROS 1. ValueError says why it cannot be used."""
        k, d, p = (np.array(getattr(info, name if hasattr(info, name) else name.upper()), float) for name in "kdp")
        self._matrix = p.reshape(3, 4)[:, :3].copy() if rectified and p[0] else k.reshape(3, 3)
        if not (np.isfinite([*k, *d, *p]).all() and k[0] > 0 and self._matrix[0, 0] > 0 and self._matrix[1, 1] > 0):
            raise ValueError("camera_info holds no calibration: its focal length is 0, or a number is not finite")
        self._fisheye = not rectified and info.distortion_model in ("equidistant", "fisheye")
        self._distortion = np.zeros(4 if self._fisheye else 14)
        if not rectified and d.any():
            d = np.trim_zeros(d, "b")
            if len(d) > (4 if self._fisheye else PINHOLE_MODELS.get(info.distortion_model, 0)):
                raise ValueError(
                    f"camera_info has {len(d)} coefficients of distortion model {info.distortion_model!r}; "
                    "known are plumb_bob (5), rational_polynomial (8 to 14) and equidistant (4)"
                )
            self._distortion[: len(d)] = d
        roi = info.roi
        self._offset = np.array([roi.x_offset, roi.y_offset], float)
        self._window = np.array([roi.width or info.width, roi.height or info.height], float)
        self._binning = np.array([info.binning_x or 1, info.binning_y or 1], float)

    def rays(self, pixels: Array, image_width: int, image_height: int) -> Array:
        """x/z and y/z in the optical frame for (n, 2) pixels, whose origin is the first pixel's corner."""
        # The calibration's origin is that pixel's centre.
        sensor = (pixels * self._scale(image_width, image_height) + self._offset - 0.5).reshape(-1, 1, 2)
        if self._fisheye:
            rays = cv2.fisheye.undistortPoints(sensor, self._matrix, self._distortion)
        else:
            rays = _undistort(sensor, self._matrix, self._distortion, R=None, P=None, criteria=CONVERGED)
        return np.where(np.abs(rays) < MAX_SLOPE, rays, np.nan).reshape(-1, 2)

    def focal_length(self, image_width: int, image_height: int) -> float:
        """In the image's pixels."""
        return float(self._matrix[1, 1] / self._scale(image_width, image_height)[1])

    def _scale(self, image_width: int, image_height: int) -> Array:
        """Sensor pixels for each of the image's: the binning, and more if the image was resized since."""
        expected, size = self._window // self._binning, np.array([image_width, image_height])
        if not expected.all():
            return self._binning
        resizing = expected / size
        if abs(resizing[0] / resizing[1] - 1) > ASPECT_TOLERANCE:
            raise ValueError(
                f"camera_info describes {expected[0]:g}x{expected[1]:g} images, not {image_width}x{image_height}"
            )
        return self._binning * resizing
