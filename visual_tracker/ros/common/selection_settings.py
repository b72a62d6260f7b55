"""The parameters of the two nodes that choose a target: select_target and detection_bridge."""

from __future__ import annotations

from dataclasses import dataclass

from visual_tracker.trackers.settings import Settings, setting

_TRACKER_NODE_HELP = "The tracker node's name, with its namespace if that differs"


@dataclass(frozen=True)
class SelectSettings(Settings):
    tracker_node: str = setting("tracker", _TRACKER_NODE_HELP)
    image_transport: str = setting("compressed", "Of the picture that it shows", choices=("compressed", "raw"))


@dataclass(frozen=True)
class BridgeSettings(Settings):
    class_id: str = setting("", "The class to start on; empty for any. Setting it while running picks anew")
    min_score: float = setting(0.5, "Detections that score less are passed over", (0, 1))
    choose: str = setting(
        "best", "By score, by range or else size, or by place in the image", choices=("best", "nearest", "central")
    )
    anyone: bool = setting(False, "Once the target is gone, another will do. Off, it waits for the same one")
    reselect_after: float = setting(2.0, "With anyone, seconds without the target until it picks anew", (0, 86400))
    tracker_node: str = setting("tracker", _TRACKER_NODE_HELP)
