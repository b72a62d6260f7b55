"""Trackers by name. A tracker's module is imported only when it is asked for."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from visual_tracker.trackers.settings import unknown_name

if TYPE_CHECKING:
    from visual_tracker.trackers.base import Tracker

DEFAULT_TRACKER = "fusion"

_TRACKERS = {
    "fusion": ("fusion.tracker", "FusionTracker"),
    "superpixel": ("particles.superpixel", "SuperpixelTracker"),
    "pmlt": ("particles.pmlt", "PmltTracker"),
    "scm": ("particles.scm", "ScmTracker"),
    "rcfmsv": ("rcfmsv", "RcfmsvTracker"),
    "kcf": ("kcf", "KcfTracker"),
    "opencv_csrt": ("baselines.opencv", "OpenCvCsrtTracker"),
    "opencv_kcf": ("baselines.opencv", "OpenCvKcfTracker"),
    "opencv_nano": ("baselines.opencv", "OpenCvNanoTracker"),
    "onnx_nano": ("baselines.onnx_nano", "OnnxNanoTracker"),
}
TRACKER_NAMES = tuple(_TRACKERS)
BASELINES = tuple(name for name, (module, _) in _TRACKERS.items() if module.startswith("baselines."))


def tracker_type(name: str) -> type[Tracker[Any]]:
    """The class behind a name; its `settings_type` describes and checks its settings."""
    if name not in TRACKER_NAMES:
        raise ValueError(unknown_name("tracker", name, TRACKER_NAMES))
    module, class_name = _TRACKERS[name]
    found: type[Tracker[Any]] = getattr(importlib.import_module(f"{__package__}.{module}"), class_name)
    return found


def create_tracker(name: str = DEFAULT_TRACKER, **settings: Any) -> Tracker[Any]:
    kind = tracker_type(name)
    return kind(kind.settings_type.from_mapping(settings))
