"""Trackers need no more memory as time passes, or as frames and targets grow. Speed is a benchmark's to measure."""

import gc
import sys
import tracemalloc
import types

import numpy as np
import pytest

from support.photo_stage import START, render, swaying
from visual_tracker.trackers import TRACKER_NAMES, State, create_tracker
from visual_tracker.trackers.registry import BASELINES
from visual_tracker.vision.boxes import Box

OURS = [name for name in TRACKER_NAMES if name not in BASELINES]
SHARED_BY_ALL = (type, types.ModuleType, types.FunctionType)


def held_bytes(root):
    """The size of everything that an object keeps alive."""
    found, waiting = {}, [root]
    while waiting:
        held = waiting.pop()
        if id(held) not in found and not isinstance(held, SHARED_BY_ALL):
            found[id(held)] = held
            waiting += [held.base] if isinstance(held, np.ndarray) else gc.get_referents(held)
    return sum(map(sys.getsizeof, found.values()))


@pytest.mark.parametrize("name", OURS)
def test_memory_levels_off_over_repeated_losses(name):
    frames = [render(swaying(index, reach=20, period=20)) for index in range(20)] + [render()] * 5
    tracker, sizes = create_tracker(name), []
    tracker.init(frames[0], START)
    for _ in range(12):
        assert len({tracker.update(frame).state is State.LOST for frame in frames}) == 2
        sizes.append(held_bytes(tracker))
    # A search holds more at some moments than at others.
    assert min(sizes[-3:]) < 1.02 * max(sizes[:7])


def working_bytes(name, size, box):
    """The most that is allocated at once while following a target, which stands for the pixels that are worked on."""
    tracker, frame = create_tracker(name), render(box, size=size)
    tracker.init(frame, box)
    tracker.update(frame)
    tracemalloc.start()
    try:
        assert all(tracker.update(frame).state is not State.LOST for _ in range(3))
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", OURS)
def test_the_work_hardly_grows_with_the_frame_or_the_target(name):
    small, frame_bytes = START.rescaled(2, 2), 3840 * 2160 * 3
    usual = working_bytes(name, (640, 480), small)
    for box in (small, Box(600, 200, 2400, 1800)):
        assert working_bytes(name, (3840, 2160), box) < usual + frame_bytes / 4
