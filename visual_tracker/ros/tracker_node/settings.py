"""The tracker node's own parameters. They need no ROS, so that their reference can be written without it."""

from __future__ import annotations

import dataclasses

from visual_tracker.media.decoding import ImageDecoder
from visual_tracker.targets.geometry.places import DEPTH_TOLERANCE
from visual_tracker.targets.target_set import MAX_TARGETS
from visual_tracker.trackers import DEFAULT_TRACKER, TRACKER_NAMES
from visual_tracker.trackers.settings import Settings, setting, unknown_name
from visual_tracker.vision.boxes import as_box

CHOICES = {
    "tracker": TRACKER_NAMES,
    "image_transport": ("raw", "compressed"),
    "depth_transport": ("raw", "compressedDepth"),
    "reliability": ("auto", "reliable", "best_effort"),
    "image_geometry": ("auto", "raw", "rectified"),
}
LISTS = ("initial_box", "intensity_range")
"""Held as text, and also accepted as lists of numbers."""


@dataclasses.dataclass(frozen=True)
class NodeSettings(Settings):
    tracker: str = setting(DEFAULT_TRACKER, "The tracker. A target changes over on its next TRACKING frame.")
    initial_box: str = setting(
        "", "x,y,width,height of a target in the first frame, as text or a list. A new value selects in the newest."
    )
    image_transport: str = setting("raw", "With compressed, frames come from the image topic's /compressed.")
    depth_transport: str = setting("raw", "With compressedDepth, depth comes from the depth topic's /compressedDepth.")
    reliability: str = setting("auto", "Of the image subscription; auto matches the publisher's.")
    intensity_range: str = setting(
        "", "low,high: the 16-bit values that become black and white. Empty takes them from the first frame."
    )
    frame_timeout: float = setting(0.5, "Seconds without a frame until every target is published as LOST.", (0.01, 60))
    target_height: float = setting(0.0, "Metres, for a range where there is no depth; 0 for unknown.", (0, 1000))
    depth_tolerance: float = setting(
        DEPTH_TOLERANCE, "Seconds that a depth image's stamp may differ from the frame's. Beyond, range is NaN.", (0, 1)
    )
    image_geometry: str = setting(
        "auto", "Raw images use camera_info's K and D, rectified ones P; auto looks for 'rect' in the image topic."
    )
    max_targets: int = setting(MAX_TARGETS, "Requests to add more targets than this are refused.", (1, 256))
    autostart: bool = setting(True, "Configure and activate at start-up. Turn it off under a lifecycle manager.")

    def __post_init__(self) -> None:
        for name in LISTS:
            if isinstance(value := getattr(self, name), list):
                object.__setattr__(self, name, ",".join(map(str, value)))
        super().__post_init__()
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(unknown_name(name, getattr(self, name), choices))
        if self.initial_box:
            as_box(self.initial_box)
        ImageDecoder(self.intensity_range)
