import itertools

import cv2
import numpy as np
import pytest

from support.photo_stage import START, render
from visual_tracker.trackers.memory.album import Album
from visual_tracker.trackers.memory.lookout import Lookout
from visual_tracker.trackers.memory.memory import chosen_target
from visual_tracker.trackers.memory.sweep import CELLS_A_FRAME, Sweep
from visual_tracker.trackers.result import Result, State
from visual_tracker.vision.boxes import Box, overlap

TARGET = chosen_target(render(START), START)


def first_claim(image, frames, offered=()):
    lookout = Lookout(TARGET, image)
    lookout.offer(offered)
    return next(filter(None, (lookout.look(image) for _ in range(frames))), None)


@pytest.mark.parametrize("gain", [0.65, 1.4])
def test_it_is_found_at_another_exposure(gain):
    box = START.moved(150, -50)
    assert overlap(first_claim(cv2.convertScaleAbs(render(box), alpha=gain), 20), box) > 0.6


@pytest.mark.parametrize("growth", [0.55, 0.7])
def test_a_box_on_a_part_of_it_grows_to_the_whole_before_it_is_claimed(growth):
    box = START.moved(140, -30)
    lookout = Lookout(TARGET, render(None))
    for _ in range(20):
        assert lookout.look(render(None)) is None
    lookout.offer([box.grown(growth)])
    claim = next(filter(None, (lookout.look(render(box)) for _ in range(20))))
    assert claim.side == pytest.approx(box.side, rel=0.12)


def test_a_detectors_box_spares_the_wait_for_its_tile():
    box, stranger = Box(1880, 1030, 27, 32), Box(900, 500, 48, 56)
    image = render(box, stranger, size=(1920, 1080))
    assert first_claim(image, 15) is None
    assert overlap(first_claim(image, 15, [stranger, box.grown(1.1)]), box) > 0.6


@pytest.mark.parametrize(("size", "frames"), [((320, 240), 60), ((1280, 720), 400)])
def test_a_sweep_reaches_every_tile_at_a_bounded_cost(size, frames):
    sweep = Sweep(Box(0, 0, 48, 48), (7, 7), *size)
    assert sweep.unseen == pytest.approx(1)
    grids = [grid for _, grid in itertools.chain.from_iterable(sweep.next_tiles() for _ in range(frames))]
    assert sweep.unseen == 0
    assert np.prod(grids, 1).sum() < CELLS_A_FRAME * frames


def test_the_newest_picture_is_saved_at_once_and_withdrawn_if_the_target_is_then_lost():
    album, box = Album(TARGET), START.moved(40, 0)
    album.see(render(None, box), Result(box, State.TRACKING, 0.9), 1.0)
    assert len(album.target.pictures) == 2
    album.see(render(None, box), Result(box, State.LOST, 0.0), 0.1)
    assert album.target == TARGET
