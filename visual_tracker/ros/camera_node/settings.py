"""camera_node's parameters."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from visual_tracker.media.sources.modes import CaptureMode
from visual_tracker.media.sources.opening import DEMO
from visual_tracker.media.urls import is_url
from visual_tracker.trackers.settings import Settings, setting

DEMO_FIELD_OF_VIEW = 60.0


@dataclass(frozen=True)
class CameraSettings(Settings):
    source: str = setting(DEMO, "A camera's number or device, a stream's URL, a video, an image folder, or demo")
    calibration_file: str = setting("", "From camera_calibration, OpenCV or Kalibr, as a path or a file URL")
    field_of_view: float = setting(0.0, "Degrees across, for bearings without a calibration; 0 for unknown", (0, 170))
    frame_id: str = setting("camera_optical_frame", "The optical frame named in each header")
    reliability: str = setting("reliable", "Of its publishers", choices=("reliable", "best_effort"))
    rate: float = setting(0.0, "Frames a second, of a camera or a recording; 0 for its own", (0, 1000))
    width: int = setting(0, "Pixels to ask a camera for; 0 for the calibration's, or else 640", (0, 8192))
    height: int = setting(0, "Likewise, or else 480", (0, 8192))
    pixel_format: str = setting("", "A camera's V4L2 code. Most need MJPG for HD at their full rate")
    loop: bool = setting(False, "Play a recording again at its end, instead of exiting")
    subscribers: int = setting(1, "Image subscribers that a recording waits for before its first frame", (0, 100))

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.width) != bool(self.height):
            raise ValueError("give both width and height, or neither")
        if not re.fullmatch(r"(\w{3,4})?", self.pixel_format, re.ASCII):
            raise ValueError(f"pixel_format must be a V4L2 code, such as MJPG or YUYV; got {self.pixel_format!r}")

    def capture_mode(self, calibration: Any) -> CaptureMode:
        """`calibration` is a CameraInfo, or None."""
        sized = calibration if calibration and not self.width else self
        return CaptureMode(self.pixel_format, sized.width, sized.height, self.rate)

    @property
    def lens_field_of_view(self) -> float:
        return self.field_of_view or (DEMO_FIELD_OF_VIEW if self.source == DEMO else 0.0)

    @property
    def may_appear_later(self) -> bool:
        """A robot's camera or network can come up after its nodes."""
        return is_url(self.source) or self.source.isdecimal() or self.source.startswith(("/dev/video", "/dev/v4l/"))
