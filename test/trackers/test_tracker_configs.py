import dataclasses
from pathlib import Path

import pytest
import yaml

from visual_tracker.trackers import TRACKER_NAMES, tracker_type
from visual_tracker.trackers.registry import BASELINES


@pytest.mark.parametrize("name", [name for name in TRACKER_NAMES if name not in BASELINES])
def test_a_trackers_file_chooses_it_and_lists_its_defaults(name):
    path = Path(__file__).parents[2] / "config" / f"{name}.yaml"
    defaults = dataclasses.asdict(tracker_type(name).settings_type())
    assert yaml.safe_load(path.read_text()) == {"/**": {"ros__parameters": {"tracker": name, name: defaults}}}
