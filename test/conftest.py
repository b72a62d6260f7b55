import os
from pathlib import Path

import pytest

from visual_tracker.threads import use_one_thread

use_one_thread()


@pytest.fixture(scope="session")
def sequences():
    """The folder of annotated footage, which is not part of the project."""
    folder = os.environ.get("VISUAL_TRACKER_SEQUENCES")
    if not folder:
        pytest.skip("set VISUAL_TRACKER_SEQUENCES to a folder of annotated footage")
    return Path(folder)
