"""CameraInfo for camera_node: from the file that camera_calibration saves, or from a field of view."""

from __future__ import annotations

import math
import os
from pathlib import Path
from typing import Any

import yaml
from sensor_msgs.msg import CameraInfo

_COEFFICIENT_COUNTS = {"plumb_bob": (4, 5), "rational_polynomial": (8, 12, 14), "equidistant": (4,)}
_MAX_FILE_BYTES = 100_000


def read_calibration(file: str) -> CameraInfo:
    """`file` is a path or, as camera drivers take it, a file:// URL. ValueError names what is wrong with it."""
    path = Path(os.path.expanduser(file.removeprefix("file://")))
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise ValueError(f"it is larger than {_MAX_FILE_BYTES} bytes")
        return _camera_info(yaml.safe_load(path.read_bytes()))
    except KeyError as error:
        raise ValueError(f"calibration file {path} has no {error}") from None
    except (OSError, TypeError, ValueError, yaml.YAMLError) as error:
        raise ValueError(f"cannot read calibration file {path}: {' '.join(str(error).split())}") from None


def pinhole(width: int, height: int, field_of_view: float) -> CameraInfo:
    """An ideal lens that spans `field_of_view` degrees across; with 0, an uncalibrated one."""
    info = CameraInfo(width=width, height=height)
    if field_of_view:
        focal = width / 2 / math.tan(math.radians(field_of_view) / 2)
        x, y = (width - 1) / 2, (height - 1) / 2
        info.distortion_model, info.d = "plumb_bob", [0.0] * 5
        info.k = [focal, 0.0, x, 0.0, focal, y, 0.0, 0.0, 1.0]
        info.r = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
        info.p = [focal, 0.0, x, 0.0, 0.0, focal, y, 0.0, 0.0, 0.0, 1.0, 0.0]
    return info


def _camera_info(document: Any) -> CameraInfo:
    if not isinstance(document, dict):
        raise ValueError("it is not the YAML that camera_calibration saves")
    model = document.get("distortion_model", "plumb_bob")
    if model not in _COEFFICIENT_COUNTS:
        raise ValueError(f"distortion_model must be one of {', '.join(_COEFFICIENT_COUNTS)}; got {model!r}")
    width, height = float(document["image_width"]), float(document["image_height"])
    if not (1 <= width < 2**32 and 1 <= height < 2**32):
        raise ValueError(f"image_width and image_height must be sizes in pixels; got {width:g} and {height:g}")
    return CameraInfo(
        width=int(width),
        height=int(height),
        distortion_model=model,
        d=_numbers(document, "distortion_coefficients", *_COEFFICIENT_COUNTS[model]),
        k=_numbers(document, "camera_matrix", 9),
        r=_numbers(document, "rectification_matrix", 9),
        p=_numbers(document, "projection_matrix", 12),
    )


def _numbers(document: dict[str, Any], name: str, *counts: int) -> list[float]:
    data = document[name].get("data") if isinstance(document[name], dict) else None
    numbers = [float(value) for value in data or ()]  # PyYAML leaves 1e-05 as text
    if len(numbers) not in counts or not all(map(math.isfinite, numbers)):
        raise ValueError(f"{name}'s data must be {' or '.join(map(str, counts))} finite numbers; got {data!r}")
    return numbers
