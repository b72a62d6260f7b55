"""What the tracker node and the command line are both told, with each tracker's settings as `TRACKER.SETTING`."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from visual_tracker.targets.geometry.places import DEPTH_TOLERANCE, Geometry
from visual_tracker.targets.geometry.world import WORLD_FRAME
from visual_tracker.targets.stream.freezes import FREEZE_AFTER
from visual_tracker.targets.target_set import TargetSet
from visual_tracker.trackers import DEFAULT_TRACKER, TRACKER_NAMES, tracker_type
from visual_tracker.trackers.settings import Setting, Settings, is_known, setting
from visual_tracker.vision.boxes import as_box


@dataclasses.dataclass(frozen=True)
class TrackingSettings(Settings):
    tracker: str = setting(
        DEFAULT_TRACKER, "The tracker. A target changes over on its next TRACKING frame.", choices=TRACKER_NAMES
    )
    initial_box: str = setting(
        "", "x,y,width,height of a target in the first frame, as text or a list. A new value selects in the newest."
    )
    intensity_range: str = setting(
        "", "low,high: the 16-bit values that become black and white. Empty takes them from the first frame."
    )
    target_height: float = setting(0.0, "Metres, for a range where there is no depth; 0 for unknown.", (0, 1000))
    depth_tolerance: float = setting(
        DEPTH_TOLERANCE, "Seconds that a depth image's stamp may differ from the frame's. Beyond, range is NaN.", (0, 1)
    )
    depth_is_aligned: bool = setting(False, "Use depth although its frame_id or aspect ratio is not the image's.")
    world_frame: str = setting(WORLD_FRAME, "The fixed frame, with z up, for targets' positions and velocities.")
    image_geometry: str = setting(
        "auto",
        "Raw images use camera_info's K and D, rectified ones P; auto looks for 'rect' in the image topic.",
        choices=("auto", "raw", "rectified"),
    )
    freeze_after: float = setting(
        FREEZE_AFTER, "Seconds that a live picture may repeat until the camera counts as frozen; 0 never.", (0, 60)
    )
    detection_class: str = setting("", "The targets' class in detections. Empty learns it from those that match each.")
    trackers: Mapping[str, Settings] = dataclasses.field(default_factory=dict)
    """Of those that were given a setting. The others are not even imported until they are chosen."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.initial_box:
            as_box(self.initial_box)

    @property
    def tracker_settings(self) -> dict[str, Any]:
        return dataclasses.asdict(self._of(self.tracker))

    def set_up_targets(self, targets: TargetSet) -> None:
        """But for the tracker, whose change may be refused."""
        targets.freeze_after, targets.detection_class = self.freeze_after, self.detection_class

    def set_up_geometry(self, geometry: Geometry) -> None:
        geometry.target_height, geometry.depth_tolerance = self.target_height, self.depth_tolerance
        geometry.depth_is_aligned, geometry.world.frame = self.depth_is_aligned, self.world_frame

    def is_rectified(self, image_topic: str) -> bool:
        """`auto` goes by the names of image_proc and most drivers: `image_rect`, `image_rect_color`, `rect/image`."""
        is_named_so = any(word in ("rect", "rectified") for word in image_topic.replace("/", "_").split("_"))
        return is_named_so if self.image_geometry == "auto" else self.image_geometry == "rectified"

    @classmethod
    def takes(cls, name: str) -> bool:
        tracker, dot, _ = name.partition(".")
        return is_known(tracker, TRACKER_NAMES) if dot else super().takes(name)

    def changed(self, given: Mapping[str, Any]) -> Any:
        trackers = dict(self.trackers)
        for name, value in given.items():
            tracker, dot, key = name.partition(".")
            if dot:
                trackers[tracker] = trackers.get(tracker, self._of(tracker)).changed({key: value})
        own = super().changed({name: value for name, value in given.items() if "." not in name})
        return dataclasses.replace(own, trackers=trackers)

    def parameters(self) -> dict[str, tuple[Setting, Any]]:
        return super().parameters() | {
            f"{tracker}.{name}": parameter
            for tracker in (self.tracker, *self.trackers)
            for name, parameter in self._of(tracker).parameters().items()
        }

    def _of(self, tracker: str) -> Settings:
        return self.trackers.get(tracker) or tracker_type(tracker).settings_type()
