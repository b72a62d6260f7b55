"""The tracker node's parameters. They need no ROS, so that their reference can be written without it."""

from __future__ import annotations

import dataclasses

from visual_tracker.media.decoding import ImageDecoder
from visual_tracker.targets.settings import TrackingSettings
from visual_tracker.targets.target_set import MAX_TARGETS, TargetSet
from visual_tracker.trackers.settings import setting


@dataclasses.dataclass(frozen=True)
class NodeSettings(TrackingSettings):
    image_transport: str = setting(
        "raw", "With compressed, frames come from the image topic's /compressed.", choices=("raw", "compressed")
    )
    depth_transport: str = setting(
        "raw", "Likewise for the depth topic's /compressedDepth.", choices=("raw", "compressedDepth")
    )
    reliability: str = setting(
        "auto", "Of the image subscription; auto matches the publisher's.", choices=("auto", "reliable", "best_effort")
    )
    frame_timeout: float = setting(0.5, "Seconds without a frame until every target is published as LOST.", (0.01, 60))
    use_arrival_time: bool = setting(
        False, "Stamp results with their frame's arrival, for a camera whose stamps are off. It hides real delay too."
    )
    clicks: str = setting(
        "unless_seen",
        "When two clicks in a viewer choose a target; by default, not while one is seen.",
        choices=("unless_seen", "always", "never"),
    )
    target_file: str = setting(
        "", "A file that is kept current with the primary target. A restart resumes from it, and not from initial_box."
    )
    max_targets: int = setting(MAX_TARGETS, "Requests to add more targets than this are refused.", (1, 256))
    autostart: bool = setting(True, "Configure and activate at start-up. Turn it off under a lifecycle manager.")

    def __post_init__(self) -> None:
        super().__post_init__()
        ImageDecoder(self.intensity_range)

    def set_up_targets(self, targets: TargetSet) -> None:
        super().set_up_targets(targets)
        targets.max_targets = self.max_targets
