"""Writes the tables of docs/parameters.md from the code."""

import collections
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


def row(entry, *more):
    allowed = (
        "{:.10g} to {:.10g}".format(*entry.limits) if entry.limits else ", ".join(f"`{each}`" for each in entry.choices)
    )
    default = f"`{json.dumps(entry.default)}`" + (f" ({allowed})" if allowed else "")
    return f"| {' | '.join([f'`{entry.name}`', default, entry.description.replace('|', '&#124;'), *more])} |"


def table(title, rows, *more):
    headings = ["Name", "Default (allowed)", "Meaning", *more]
    return "\n".join([f"\n{title}\n", f"| {' | '.join(headings)} |", "|---" * len(headings) + "|", *rows, ""])


def tracker_tables():
    """A setting that several trackers have alike stands once."""
    owners = collections.defaultdict(list)
    for name in TRACKER_NAMES:
        for entry in tracker_type(name).settings_type.describe():
            owners[entry].append(name)
    shared = [row(entry, listed(names)) for entry, names in owners.items() if len(names) > 1]
    yield table("## Tracker settings", shared, "Trackers")
    for name in TRACKER_NAMES:
        if own := [row(entry) for entry, names in owners.items() if names == [name]]:
            yield table(f"### {name}", own)


def listed(names):
    others = [name for name in TRACKER_NAMES if name not in names]
    return f"All but {', '.join(others)}" if 0 < len(others) < len(names) else ", ".join(names)


def updated_page():
    return "".join(
        [
            PAGE.read_text(encoding="utf-8").partition(MARK)[0],
            MARK,
            table("## tracker_node", map(row, NodeSettings.describe())),
            *tracker_tables(),
            *(table(f"## {name}", map(row, settings_type.describe())) for name, settings_type in OTHER_NODES.items()),
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(updated_page(), encoding="utf-8")
