"""Pixels to viewing rays, by a sensor_msgs/CameraInfo (REP 104)."""

from __future__ import annotations

import math
from typing import Any

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array

PINHOLE_MODELS = ("plumb_bob", "rational_polynomial", "brown_conrady", "radtan", "radial_tangential", "pinhole")
"""All are OpenCV's, with up to 14 coefficients. Drivers differ in the name, and in how many they give under it."""

FISHEYE_MODELS = ("equidistant", "equi", "fisheye", "kannala_brandt4")

CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-4)
"""OpenCV's default of five steps leaves a degree of error in the corners of a wide lens."""

MAX_SLOPE = 100.0
"""Of a ray, or 89.4°. OpenCV marks a fisheye pixel that it cannot undistort with a far larger one."""

ASPECT_TOLERANCE = 0.02

ROUND_TRIP = 0.5
"""Pixels by which a ray may miss the pixel that it was made from."""

OFF_CENTRE = 0.15
"""Of the image's sides. A principal point this far off on both axes was meant for another size of image."""

FIELDS_OF_VIEW = (0.05, 165.0)
"""Degrees across a pinhole's image. A focal length in millimetres or image widths gives more."""

MAX_SQUEEZE = 2.2
"""Between the two focal lengths. An interlaced field, or a wide picture squeezed square, has less."""

FOLD_STEPS = 8
_ANGLES = np.linspace(0, math.atan(MAX_SLOPE), 400)

_undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # OpenCV 5 merged the two.


def model_name(text: str) -> str:
    """As PINHOLE_MODELS and FISHEYE_MODELS spell it."""
    return text.strip().lower().replace(" ", "_").replace("-", "_")


class Camera:
    def __init__(self, info: Any, rectified: bool = False) -> None:
        """`info` is rclpy's or rosbags', of ROS 2 or ROS 1. ValueError says why it cannot be used."""
        k, d, p = (np.array(getattr(info, name if hasattr(info, name) else name.upper()), float) for name in "kdp")
        self._matrix = p.reshape(3, 4)[:, :3].copy() if rectified and p[0] else k.reshape(3, 3)
        if not (np.isfinite([*k, *d, *p]).all() and k[0] > 0 and self._matrix[0, 0] > 0 and self._matrix[1, 1] > 0):
            raise ValueError("camera_info holds no calibration: its focal length is 0, or a number is not finite")
        model = model_name(info.distortion_model)
        self._fisheye = not rectified and model in FISHEYE_MODELS
        self._distortion = np.zeros(4 if self._fisheye else 14)
        if not rectified and d.any():
            d = np.trim_zeros(d, "b")
            if len(d) > (len(self._distortion) if self._fisheye or model in PINHOLE_MODELS else 0):
                raise ValueError(
                    f"camera_info has {len(d)} coefficients of distortion model {info.distortion_model!r}; "
                    "known are plumb_bob and rational_polynomial (up to 14), and equidistant (4)"
                )
            self._distortion[: len(d)] = d
        self._widest_slope = self._fold() if self._distortion.any() else MAX_SLOPE
        self._sensor = np.array([info.width, info.height], float)
        roi = info.roi
        self._offset = np.array([roi.x_offset, roi.y_offset], float)
        self._window = np.array([roi.width or info.width, roi.height or info.height], float)
        self._binning = np.array([info.binning_x or 1, info.binning_y or 1], float)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Camera) and self._numbers() == other._numbers()

    def __hash__(self) -> int:
        return hash(self._numbers())

    def rays(self, pixels: Array, image_width: int, image_height: int) -> Array:
        """x/z and y/z in the optical frame for (n, 2) pixels, whose origin is the first pixel's corner.

        NaN where the calibration has no ray. ValueError says why it cannot belong to this image.
        """
        # The calibration's origin is that pixel's centre.
        sensor = (pixels * self._scale(image_width, image_height) + self._offset - 0.5).reshape(-1, 1, 2)
        self._check_plausible(image_width, image_height)
        if self._fisheye:
            rays = cv2.fisheye.undistortPoints(sensor, self._matrix, self._distortion)
        else:
            rays = _undistort(sensor, self._matrix, self._distortion, R=None, P=None, criteria=CONVERGED)
        rays = rays.reshape(-1, 2)
        exists = np.hypot(*rays.T) < self._widest_slope
        if self._distortion.any():
            exists &= np.hypot(*(self._project(rays) - sensor.reshape(-1, 2)).T) < ROUND_TRIP
        return np.where(exists[:, None], rays, np.nan)

    def pixel(self, point: Array, image_width: int, image_height: int) -> Array:
        """Where a point in the optical frame appears. One behind the camera is far outside the image, on its side."""
        ray = point[:2] / max(point[2], math.hypot(*point[:2]) / MAX_SLOPE, 1e-9)
        if self._distortion.any() and math.hypot(*ray) < self._widest_slope:
            sensor = self._project(ray[None])[0]
        else:
            sensor = self._matrix[:2] @ (*ray, 1)
        return (sensor + 0.5 - self._offset) / self._scale(image_width, image_height)

    def focal_length(self, image_width: int, image_height: int) -> float:
        """In the image's pixels. ValueError says why the calibration cannot belong to this image."""
        self._check_plausible(image_width, image_height)
        return float(self._matrix[1, 1] / self._scale(image_width, image_height)[1])

    def _numbers(self) -> bytes:
        parts = self._matrix, self._distortion, self._sensor, self._offset, self._window, self._binning
        return b"".join(part.tobytes() for part in parts)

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

    def _project(self, rays: Array) -> Array:
        if self._fisheye:
            return cv2.fisheye.distortPoints(rays[None], self._matrix, self._distortion).reshape(-1, 2)
        points, unmoved = np.column_stack([rays, np.ones(len(rays))]), np.zeros(3)
        return cv2.projectPoints(points, unmoved, unmoved, self._matrix, self._distortion)[0].reshape(-1, 2)

    def _fold(self) -> float:
        """The slope of ray past which the fitted polynomial turns back toward the image's centre."""
        radii, d = _ANGLES if self._fisheye else np.tan(_ANGLES), self._distortion
        above, below = (d, d[:0]) if self._fisheye else (d[[0, 1, 4]], d[5:8])
        with np.errstate(all="ignore"):
            bent = radii * np.polyval([*above[::-1], 1], radii**2) / np.polyval([*below[::-1], 1], radii**2)
        # A rational fit may have a narrow spike, where a pole and a zero nearly cancel. A fold goes on falling.
        falling = np.convolve(bent[1:] < bent[:-1], np.ones(FOLD_STEPS), "valid") == FOLD_STEPS
        return math.tan(_ANGLES[falling.argmax()]) if falling.any() else MAX_SLOPE

    def _check_plausible(self, image_width: int, image_height: int) -> None:
        sensor_size = self._sensor if self._sensor.all() else self._binning * (image_width, image_height)
        focal, centre = self._matrix.diagonal()[:2], self._matrix[:2, 2]
        offsets = np.abs(centre / sensor_size - 0.5)
        view = 2 * math.degrees(math.atan(sensor_size[0] / 2 / focal[0]))
        if offsets.min() > OFF_CENTRE or offsets.max() > 0.49:
            fault = f"its principal point is at {centre[0]:g}, {centre[1]:g}"
        elif not FIELDS_OF_VIEW[0] < view < FIELDS_OF_VIEW[1] or focal.max() > MAX_SQUEEZE * focal.min():
            fault = f"its focal lengths are {focal[0]:g} and {focal[1]:g} pixels"
        else:
            return
        raise ValueError(
            f"camera_info cannot belong to a {sensor_size[0]:g}x{sensor_size[1]:g} image: {fault}. "
            "Calibrate at this size, give a crop as its roi, or set a simulated camera's intrinsics"
        )
