"""CameraInfo for camera_node: from a calibration file, or from a field of view."""

from __future__ import annotations

import math
import os
from pathlib import Path
from typing import Any

from sensor_msgs.msg import CameraInfo

from visual_tracker.ros.camera_node.calibration_files import FORMS, read_fields
from visual_tracker.targets.geometry.lens import FISHEYE_MODELS, PINHOLE_MODELS, model_name

_IDENTITY = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
_MAX_FILE_BYTES = 1_000_000
"""OpenCV's samples save every corner that they found."""


def read_calibration(file: str) -> CameraInfo:
    """`file` is a path or, as camera drivers take it, a file:// URL. ValueError names what is wrong with it."""
    path = Path(os.path.expanduser(file.removeprefix("file://")))
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise ValueError(f"it is larger than {_MAX_FILE_BYTES} bytes")
        return _camera_info(read_fields(path.read_bytes()))
    except KeyError as error:
        raise ValueError(f"calibration file {path} has no {error}; it should be {FORMS}") from None
    except (OSError, TypeError, ValueError) as error:
        raise ValueError(f"cannot read calibration file {path}: {' '.join(str(error).split())}") from None


def pinhole(width: int, height: int, field_of_view: float) -> CameraInfo:
    """An ideal lens that spans `field_of_view` degrees across; with 0, an uncalibrated one."""
    info = CameraInfo(width=width, height=height)
    if field_of_view:
        focal = width / 2 / math.tan(math.radians(field_of_view) / 2)
        x, y = (width - 1) / 2, (height - 1) / 2
        info.distortion_model, info.d = "plumb_bob", [0.0] * 5
        info.k = [focal, 0.0, x, 0.0, focal, y, 0.0, 0.0, 1.0]
        info.r = _IDENTITY
        info.p = [focal, 0.0, x, 0.0, 0.0, focal, y, 0.0, 0.0, 0.0, 1.0, 0.0]
    return info


def _camera_info(fields: dict[str, Any]) -> CameraInfo:
    if "intrinsics" in fields and "camera_matrix" not in fields:
        if fields.get("camera_model", "pinhole") != "pinhole":
            raise ValueError(f"Kalibr's camera_model must be pinhole; got {fields['camera_model']!r}")
        across, down, x, y = _numbers(fields, "intrinsics", 4)
        k = [across, 0.0, x, 0.0, down, y, 0.0, 0.0, 1.0]
    else:
        k = _numbers(fields, "camera_matrix", 9)
    if k[6:] != [0, 0, 1] and any(k):
        raise ValueError(f"camera_matrix must be written by rows, and end in 0, 0, 1; got {k}")
    if "resolution" in fields and "image_width" not in fields:
        width, height = _numbers(fields, "resolution", 2)
    else:
        width, height = _number(fields["image_width"]), _number(fields["image_height"])
    if not (1 <= width < 2**32 and 1 <= height < 2**32):
        raise ValueError(f"image_width and image_height must be sizes in pixels; got {width:g} and {height:g}")
    unrectified = {"rectification_matrix": _IDENTITY, "projection_matrix": [*k[:3], 0, *k[3:6], 0, *k[6:], 0]}
    model, d = _distortion(fields)
    return CameraInfo(
        width=int(width),
        height=int(height),
        distortion_model=model,
        d=d,
        k=k,
        r=_numbers(unrectified | fields, "rectification_matrix", 9),
        p=_numbers(unrectified | fields, "projection_matrix", 12),
    )


def _distortion(fields: dict[str, Any]) -> tuple[str, list[float]]:
    """The model under the name that ROS gives it, and its coefficients."""
    # Some releases of camera_calibration wrote camera_model, and OpenCV's sample writes fisheye_model.
    flagged = {"0": "plumb_bob", "1": "equidistant"}.get(str(fields.get("fisheye_model")).strip())
    name = model_name(str(fields.get("distortion_model") or fields.get("camera_model") or flagged or ""))
    if name == "none":
        return "plumb_bob", [0.0] * 5
    if name in FISHEYE_MODELS:
        return "equidistant", _numbers(fields, "distortion_coefficients", 4)
    if name and name not in PINHOLE_MODELS:
        raise ValueError(f"distortion_model must be one of {', '.join(PINHOLE_MODELS + FISHEYE_MODELS)}; got {name!r}")
    d = _numbers(fields, "distortion_coefficients", 4, 5, 8, 12, 14)
    if not name and len(d) == 4 and any(d):
        raise ValueError("four coefficients may be a fisheye's; give a YAML whose distortion_model says which they are")
    return ("rational_polynomial", d) if len(d) > 5 else ("plumb_bob", [*d, 0.0][:5])


def _numbers(fields: dict[str, Any], name: str, *counts: int) -> list[float]:
    data = fields[name].get("data") if isinstance(fields[name], dict) else fields[name]
    rows = data.split() if isinstance(data, str) else data or ()
    numbers = [_number(value) for row in rows for value in (row if isinstance(row, list) else [row])]
    if len(numbers) not in counts or not all(map(math.isfinite, numbers)):
        raise ValueError(f"{name}'s data must be {' or '.join(map(str, counts))} finite numbers; got {data!r}")
    return numbers


def _number(text: Any) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
