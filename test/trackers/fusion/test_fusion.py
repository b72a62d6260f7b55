"""What the default tracker promises beyond the contract that all trackers keep."""

import cv2
import numpy as np
import pytest

from support.photo_stage import START, render, swaying
from visual_tracker.media.compositing import paste, relight, shift
from visual_tracker.trackers import State, create_tracker
from visual_tracker.vision.boxes import Box, overlap


def started(size=(320, 240), others=(), frames=30, name="fusion"):
    tracker = create_tracker(name)
    tracker.init(render(START, *others, size=size), START)
    for index in range(1, frames):
        assert tracker.update(render(swaying(index), *others, size=size)).state is State.TRACKING
    return tracker, swaying(frames - 1)


def is_on(result, box, least=0.6):
    return result.state is not State.LOST and overlap(result.box, box) > least


def test_it_is_the_default():
    assert type(create_tracker()) is type(create_tracker("fusion"))


@pytest.mark.parametrize(("across", "down"), [(1.8, 1.8), (0.55, 0.55), (1.4, 0.75)])
def test_the_box_follows_size_and_aspect(across, down):
    tracker, box = started()
    for step in np.linspace(0, 1, 80):
        now = box.grown(across**step, down**step)
        result = tracker.update(render(now))
    assert is_on(result, now, 0.8)


def test_it_follows_a_target_that_turns_upside_down():
    tracker, box = started()
    for degrees in range(0, 181, 3):
        result = tracker.update(
            cv2.warpAffine(render(box), cv2.getRotationMatrix2D(box.centre, degrees, 1), (320, 240))
        )
        assert is_on(result, box)


@pytest.mark.parametrize(("size", "frames"), [((320, 240), 3), ((1280, 720), 40)])
@pytest.mark.parametrize("growth", [1.0, 1.3])
def test_it_finds_the_target_again_anywhere_in_the_frame(size, frames, growth):
    tracker, _ = started(size)
    assert all(tracker.update(render(size=size)).state is State.LOST for _ in range(20))
    back = Box.around(size[0] - 50, size[1] - 50, START.width * growth, START.height * growth)
    image = render(back, size=size)
    assert is_on([tracker.update(image) for _ in range(frames + 10)][-1], back)


def test_it_stays_lost_rather_than_take_another_face():
    tracker, box = started()
    assert all(tracker.update(render(None, box)).state is State.LOST for _ in range(90))


def test_a_twin_that_was_seen_beside_the_target_is_not_taken_for_it():
    x, y, width, height = map(round, START)
    twin, place = render(START)[y : y + height, x : x + width], Box(230, 150, width, height)

    def frame(box):
        image = render(box)
        paste(image, cv2.GaussianBlur(twin, (0, 0), 1.0)[:, ::-1].copy(), place)
        return image

    tracker = create_tracker()
    tracker.init(frame(START), START)
    for index in range(1, 45):
        assert is_on(tracker.update(frame(swaying(index))), swaying(index))
    assert all(tracker.update(frame(None)).state is State.LOST for _ in range(60))
    assert is_on([tracker.update(frame(START)) for _ in range(10)][-1], START)


def test_a_jerk_of_the_camera_is_followed_in_the_same_frame_and_named():
    tracker, box = started()
    result = tracker.update(shift(render(box), 110, 20))
    assert is_on(result, box.moved(110, 20))
    assert result.interference.causes == ("large_motion",)


@pytest.mark.parametrize("gain", [0.3, 2.2])
def test_a_step_in_the_light_is_named_and_passes(gain):
    tracker, box = started()
    results = [tracker.update(relight(render(box), gain)) for _ in range(30)]
    assert results[0].interference.causes == ("illumination",)
    assert all(is_on(result, box) for result in results)
    assert results[-1].state is State.TRACKING


def test_a_cover_that_slides_on_slowly_is_reported_before_the_target_is_lost():
    tracker, box = started()
    board = cv2.resize(np.random.default_rng(0).integers(60, 200, (12, 12, 3), np.uint8), (64, 64))
    for covered in np.linspace(0, 1, 31):
        image = render(box)
        paste(image, board, Box(box.x + box.width * (1 - covered), box.y - 10, 70, 76))
        result = tracker.update(image)
        if covered < 0.15:
            assert result.state is State.TRACKING
        if covered > 0.65:
            assert result.interference.occlusion
            assert result.interference.occluded_fraction > 0.5
    assert result.state is State.LOST


@pytest.mark.parametrize("name", ["fusion", "kcf"])
def test_results_do_not_depend_on_when_it_settles(name):
    (eager, _), (lazy, _) = started(name=name), started(name=name)
    for index in range(30, 70):
        image = render(None if 45 < index < 52 else swaying(index))
        assert repr(lazy.update(image, settle=False)) == repr(eager.update(image))


def test_the_caller_may_draw_on_an_image_after_update():
    (untouched, _), (drawn_on, _) = started(), started()
    for index in range(30, 50):
        image = render(swaying(index))
        assert drawn_on.update(image) == untouched.update(image.copy())
        image[:] = 0
