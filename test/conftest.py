import os
from pathlib import Path

import pytest

from support.screen import virtual_screen
from visual_tracker.threads import use_one_thread

use_one_thread()
# Humble always checks the types of message fields; later distributions only when asked.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"


@pytest.fixture
def screen():
    """Of 800x600 pixels."""
    with virtual_screen() as screen:
        yield screen


@pytest.fixture(scope="session")
def sequences():
    """The folder of annotated footage, which is not part of the project."""
    folder = os.environ.get("VISUAL_TRACKER_SEQUENCES")
    if not folder:
        pytest.skip("set VISUAL_TRACKER_SEQUENCES to a folder of annotated footage")
    return Path(folder)


@pytest.fixture
def offered(monkeypatch):
    """Grows with the boxes and the time of each call of a tracker's `add_detections`."""
    from visual_tracker.trackers import Tracker

    calls, add_detections = [], Tracker.add_detections

    def recorded(tracker, boxes, stamp):
        calls.append((boxes.tolist(), round(stamp, 3)))
        add_detections(tracker, boxes, stamp)

    monkeypatch.setattr(Tracker, "add_detections", recorded)
    return calls
