"""The files that calibration tools save, each brought to the keys of camera_calibration's YAML."""

from __future__ import annotations

import json
import re
from typing import Any
from xml.etree import ElementTree

import yaml

FORMS = "camera_calibration's YAML or INI, OpenCV's YAML, XML or JSON, or a Kalibr camchain"

_KEYS = {
    "image_width": ("width",),
    "image_height": ("height",),
    "resolution": ("cameraresolution", "imagesize"),
    "camera_matrix": ("k", "mtx"),
    "distortion_coefficients": ("distortion", "distortioncoeffs", "distcoeffs", "distcoeff", "dist", "d"),
    "rectification_matrix": ("rectification",),
    "projection_matrix": ("projection",),
    "distortion_model": (),
    "camera_model": (),
    "fisheye_model": (),
}
"""Each with its other names, which are compared by their letters alone."""


def read_fields(content: bytes) -> dict[str, Any]:
    """A value is text, a list of texts, or a matrix that has either as its `data`."""
    text = content.decode(json.detect_encoding(content), "replace").strip()
    document: Any
    try:
        if text.startswith("<"):
            document = {field.tag: field.findtext("data", field.text) for field in ElementTree.fromstring(text)}
        elif re.search(r"^\s*\[image\]", text, re.MULTILINE):
            document = _ini(text)
        else:
            # OpenCV's first line is not YAML. This loader passes over its tags, and leaves 1e-05 like any number.
            document = yaml.load(text.replace("%YAML:", "#"), yaml.BaseLoader)
    except (ElementTree.ParseError, yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"it is not {FORMS}: {error}") from None
    if not isinstance(document, dict):
        raise ValueError(f"it is not {FORMS}")
    if cameras := [camera for name, camera in document.items() if re.fullmatch(r"cam\d+", name)]:
        document = dict(_only(cameras))
    names = {alias: key for key, others in _KEYS.items() for alias in (_letters(key), *others)}
    return {names.get(_letters(key), key): value for key, value in document.items()}


def _ini(text: str) -> dict[str, str]:
    """Not the INI of configparser: a name has a line of its own, and its numbers follow."""
    camera = _only(re.sub(r"[#;].*", "", text).split("[image]")[1:])
    return dict(re.findall(r"([a-z][a-z ]+)\s+([-+.\d][-+.\deE\s]*)", camera))


def _only(cameras: list[Any]) -> Any:
    if len(cameras) != 1:
        raise ValueError(f"it describes {len(cameras)} cameras; give a copy with only this camera's part")
    return cameras[0]


def _letters(key: str) -> str:
    return re.sub("[ _]", "", key.lower())
