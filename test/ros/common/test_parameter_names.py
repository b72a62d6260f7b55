import itertools

import pytest

from visual_tracker.ros.camera_node.settings import CameraSettings
from visual_tracker.ros.common.selection_settings import BridgeSettings, SelectSettings
from visual_tracker.ros.steering import FollowSettings
from visual_tracker.ros.tracker_node.settings import NodeSettings
from visual_tracker.targets.settings import TrackingSettings

ALL = (CameraSettings, BridgeSettings, SelectSettings, FollowSettings, NodeSettings, TrackingSettings)


def test_one_file_can_hold_every_nodes_parameters():
    for reader, other in itertools.permutations(ALL, 2):
        own = {entry.name for entry in reader.describe()}
        assert all(reader.takes(entry.name) == (entry.name in own) for entry in other.describe())


@pytest.mark.parametrize("kind", ALL)
def test_one_slip_in_any_name_is_refused(kind):
    for name in (entry.name for entry in kind.describe()):
        for slip in (name[:-1], name + "s", name.upper(), name[1] + name[0] + name[2:], name[:2] + "q" + name[3:]):
            with pytest.raises(ValueError, match="unknown parameter"):
                kind.takes(slip)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"tracker": "fusoin"}, "did you mean 'fusion'"),
        ({"kcf.windw": 2.0}, "did you mean 'window'"),
        ({"target_height": -1}, "from 0 to"),
        ({"target_height": True}, "must be a number"),
        ({"max_targets": 2.5}, "whole number"),
        ({"initial_box": "1,2,3"}, "four numbers"),
        ({"image_geometry": "rect"}, "Known: auto, raw, rectified"),
    ],
)
def test_a_bad_value_is_refused(given, cause):
    with pytest.raises(ValueError, match=cause):
        NodeSettings().changed(given)
