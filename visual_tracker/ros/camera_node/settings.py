"""camera_node's parameters."""

from __future__ import annotations

from dataclasses import dataclass

from visual_tracker.media.sources.opening import DEMO
from visual_tracker.media.urls import is_url
from visual_tracker.trackers.settings import Settings, setting

DEMO_FIELD_OF_VIEW = 60.0


@dataclass(frozen=True)
class CameraSettings(Settings):
    source: str = setting(DEMO, "A camera's number or device, a stream's URL, a video, an image folder, or demo")
    calibration_file: str = setting("", "The YAML that camera_calibration saves, as a path or a file URL")
    field_of_view: float = setting(0.0, "Degrees across, for bearings without a calibration; 0 for unknown", (0, 170))
    frame_id: str = setting("camera_optical_frame", "The optical frame named in each header")
    reliability: str = setting("reliable", "Of its publishers", choices=("reliable", "best_effort"))
    rate: float = setting(0.0, "Frames a second for a recording; 0 for its own", (0, 1000))
    loop: bool = setting(False, "Play a recording again at its end, instead of exiting")
    subscribers: int = setting(1, "Image subscribers that a recording waits for before its first frame", (0, 100))

    @property
    def lens_field_of_view(self) -> float:
        return self.field_of_view or (DEMO_FIELD_OF_VIEW if self.source == DEMO else 0.0)

    @property
    def may_appear_later(self) -> bool:
        """A robot's camera or network can come up after its nodes."""
        return is_url(self.source) or self.source.isdecimal() or self.source.startswith(("/dev/video", "/dev/v4l/"))
