"""What every tracker promises, on a face that moves across a photograph."""

import os

import cv2
import numpy as np
import pytest
import skimage.data

from visual_tracker.trackers import TRACKER_NAMES, State, create_tracker
from visual_tracker.trackers.registry import BASELINES
from visual_tracker.vision.boxes import Box, overlap

WIDTH, HEIGHT = 240, 180
BACKDROP = cv2.resize(skimage.data.coffee()[..., ::-1], (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
FACE = cv2.resize(skimage.data.astronaut()[50:190, 160:290, ::-1], (44, 48), interpolation=cv2.INTER_AREA)
START = Box(98, 66, 44, 48)
STEPS = [START.moved(2 * frame, frame) for frame in range(7)]


def picture(box=None):
    """The face at `box`, which may reach past the frame. Writing to the picture raises an error."""
    margin = 200
    canvas = cv2.copyMakeBorder(BACKDROP, *[margin] * 4, cv2.BORDER_CONSTANT)
    if box:
        x, y = round(box.x) + margin, round(box.y) + margin
        canvas[y : y + FACE.shape[0], x : x + FACE.shape[1]] = FACE
    image = canvas[margin:-margin, margin:-margin].copy()
    image.flags.writeable = False
    return image


FRAMES = [picture(box) for box in STEPS]


@pytest.fixture(params=[*TRACKER_NAMES, "fusion+nano"])
def make(request):
    name, weights = request.param.removesuffix("+nano"), os.environ.get("VISUAL_TRACKER_NANO")
    settings = {"model_dir": weights} if request.param.endswith("nano") else {}
    if settings and not weights:
        pytest.skip("set VISUAL_TRACKER_NANO to a folder with NanoTrack's weights")
    if name in BASELINES:
        try:
            create_tracker(name, **settings)
        except ValueError as error:
            pytest.skip(str(error))
    return lambda: create_tracker(name, **settings)


@pytest.fixture
def tracker(make):
    return make()


def follow(tracker, images, stamps=None):
    """The results for these frames, each of which must be well formed."""
    results = [tracker.update(*frame) for frame in zip(images, stamps or [None] * len(images), strict=True)]
    for result in results:
        assert np.isfinite(result.box).all()
        assert min(result.box.width, result.box.height) > 0
        assert 0 <= result.confidence <= 1
        assert isinstance(result.state, State)
        assert len(result.interference.view_scores) == 3
    return results


def run(tracker, images=FRAMES, box=START):
    tracker.init(images[0], box)
    return follow(tracker, images[1:])


def assert_holds(result, box):
    assert result.state is not State.LOST
    assert overlap(result.box, box) > 0.5


@pytest.mark.parametrize("kind", ["colour", "grey", "grey in three channels"])
def test_a_moving_target_is_followed_undisturbed(tracker, kind):
    greys = [cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in FRAMES]
    images = {"colour": FRAMES, "grey": greys}.get(kind) or [cv2.merge([image] * 3) for image in greys]
    last = run(tracker, images)[-1]
    assert_holds(last, STEPS[-1])
    assert last.state is State.TRACKING
    assert not last.interference.causes


AWKWARD = {
    "at the top left": (0, 0, 40, 40),
    "at the bottom right": (WIDTH - 40, HEIGHT - 40, 40, 40),
    "past the left": (-20, 60, 40, 40),
    "past the top": (90, -20, 40, 40),
    "past the right": (WIDTH - 20, 60, 40, 40),
    "past the bottom": (90, HEIGHT - 20, 40, 40),
    "tiny": (118.4, 88.6, 2, 2),
    "tall and thin": (120, 5, 2, 170),
    "wide and thin": (5, 90, 230, 2.5),
    "the whole frame": (0, 0, WIDTH, HEIGHT),
    "past every edge": (-50, -50, WIDTH + 100, HEIGHT + 100),
}


@pytest.mark.parametrize("box", AWKWARD.values(), ids=AWKWARD)
def test_an_awkward_box_stays_where_it_is_in_a_still_picture(tracker, box):
    inside = Box(*box).clipped(WIDTH, HEIGHT)
    assert tracker.init(FRAMES[0], box) == pytest.approx(inside)
    last = follow(tracker, [FRAMES[0]] * 4)[-1]
    assert np.hypot(*np.subtract(last.box.centre, inside.centre)) < max(*inside[2:], 24) / 2


@pytest.mark.parametrize(
    ("box", "reason"),
    [
        ((100, 60, -30, 40), "at least 2"),
        ((100, 60, 30, 0), "at least 2"),
        ((100, 60, np.nan, 40), "finite"),
        ((WIDTH + 5, 60, 30, 40), "inside the 240x180 image"),
        ((100, 60, 30), "four numbers"),
    ],
)
def test_a_box_that_cannot_be_tracked_is_refused_with_the_reason(tracker, box, reason):
    with pytest.raises(ValueError, match=reason):
        tracker.init(FRAMES[0], box)


@pytest.mark.parametrize("level", [0, 255])
def test_blank_frames_are_lost(tracker, level):
    run(tracker)
    results = follow(tracker, [np.full_like(BACKDROP, level)] * 6)
    assert [result.state for result in results[2:]] == [State.LOST] * 4


def test_a_start_on_a_blank_frame_gives_well_formed_results(tracker):
    assert len(run(tracker, [np.zeros_like(BACKDROP)] * 6 + FRAMES[:2])) == 7


def test_results_repeat_and_a_second_init_equals_a_fresh_start(make):
    used = make()
    run(used, [FRAMES[0], FRAMES[3], np.zeros_like(BACKDROP)], (20, 100, 70, 40))
    assert repr(run(used)) == repr(run(make()))  # as text, because NaN differs from itself


def test_an_absent_target_is_lost(tracker):
    run(tracker)
    results = follow(tracker, [picture()] * 12)
    assert [result.state for result in results[3:]] == [State.LOST] * 9
    assert max(result.confidence for result in results[3:]) < 0.5


@pytest.mark.parametrize("way", [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)], ids=str)
def test_leaving_by_any_edge_or_corner_is_out_of_view(tracker, way):
    at_edge = START.moved(way[0] * START.x, way[1] * START.y)
    path = [at_edge.moved(4 * frame * way[0], 4 * frame * way[1]) for frame in range(-3, 17)]
    results = run(tracker, [picture(box) for box in path], path[0])
    assert results[-1].state is State.LOST
    assert results[-1].interference.out_of_view


def test_a_board_in_front_is_occlusion(tracker):
    run(tracker)
    board = cv2.merge([skimage.data.brick()[:70, :70]] * 3)
    images = [FRAMES[-1].copy() for _ in range(8)]
    for frame, image in enumerate(images):
        right = 114 + 7 * frame
        image[60:130, right - 70 : right] = board
    results = follow(tracker, images)
    assert any(result.interference.occlusion for result in results)
    assert results[-1].state is not State.TRACKING


def test_a_step_in_lighting_is_illumination_and_not_occlusion(tracker):
    run(tracker)
    results = follow(tracker, [cv2.convertScaleAbs(FRAMES[-1], alpha=0.4)] * 3)
    assert any(result.interference.illumination for result in results)
    assert not any(result.interference.occlusion for result in results)


@pytest.mark.parametrize("stamp", [0.0, 17.5])
def test_zero_and_repeated_stamps_are_survived(tracker, stamp):
    tracker.init(FRAMES[0], START, stamp)
    assert_holds(follow(tracker, FRAMES[1:], [stamp] * 6)[-1], STEPS[-1])


@pytest.mark.parametrize("present", [True, False])
def test_after_time_turns_back_the_target_is_claimed_only_once_verified(tracker, present):
    tracker.init(FRAMES[0], START, 100.0)
    follow(tracker, FRAMES[1:], [100 + frame / 30 for frame in range(1, 7)])
    results = follow(tracker, [FRAMES[-1] if present else picture()] * 8, [frame / 30 for frame in range(8)])
    if present:
        assert_holds(results[-1], STEPS[-1])
    else:
        assert {result.state for result in results} == {State.LOST}


def test_an_interruption_before_the_start_is_refused(tracker):
    with pytest.raises(ValueError, match="before interrupt"):
        tracker.interrupt()
