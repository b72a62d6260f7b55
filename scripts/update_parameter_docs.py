"""Writes the tables of docs/parameters.md from the code."""

import json
from pathlib import Path

from visual_tracker.ros.camera_node.settings import CameraSettings
from visual_tracker.ros.common.selection_settings import BridgeSettings, SelectSettings
from visual_tracker.ros.steering import FollowSettings
from visual_tracker.ros.tracker_node.settings import NodeSettings
from visual_tracker.trackers import TRACKER_NAMES, tracker_type

PAGE = Path(__file__).resolve().parents[1] / "docs" / "parameters.md"
MARK = "<!-- scripts/update_parameter_docs.py writes the rest of this page. -->\n"
OTHER_NODES = {
    "camera_node": CameraSettings,
    "select_target": SelectSettings,
    "detection_bridge": BridgeSettings,
    "follow_node": FollowSettings,
}


def table(title, settings_type):
    rows = [f"\n{title}\n", "| Name | Default | Allowed | Meaning |", "|---|---|---|---|"]
    for entry in settings_type.describe():
        allowed = ", ".join(f"`{choice}`" for choice in entry.choices)
        if entry.limits:
            allowed = "{:g} to {:g}".format(*entry.limits)
        meaning = entry.description.replace("|", r"\|")
        rows.append(f"| `{entry.name}` | `{json.dumps(entry.default)}` | {allowed} | {meaning} |")
    return "\n".join(rows) + "\n"


def updated_page():
    return "".join(
        [
            PAGE.read_text(encoding="utf-8").partition(MARK)[0],
            MARK,
            table("## tracker_node", NodeSettings),
            "\n## Tracker settings\n",
            *(table(f"### {name}", tracker_type(name).settings_type) for name in TRACKER_NAMES),
            *(table(f"## {name}", settings_type) for name, settings_type in OTHER_NODES.items()),
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(updated_page(), encoding="utf-8")
