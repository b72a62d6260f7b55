"""Single-target trackers behind one interface: `create_tracker`, then `init` and `update`."""

from visual_tracker.trackers.base import Tracker
from visual_tracker.trackers.context import Context
from visual_tracker.trackers.registry import DEFAULT_TRACKER, TRACKER_NAMES, create_tracker, tracker_type
from visual_tracker.trackers.result import Interference, Result, State
from visual_tracker.vision.boxes import Box

__all__ = [
    "DEFAULT_TRACKER",
    "TRACKER_NAMES",
    "Box",
    "Context",
    "Interference",
    "Result",
    "State",
    "Tracker",
    "create_tracker",
    "tracker_type",
]
