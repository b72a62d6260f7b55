"""`fusion` with a second locator. Ours finds whatever is drawn in the foreground, as a network finds any person."""

import os

import cv2
import numpy as np
import pytest

from support.photo_stage import START, render, swaying
from visual_tracker.appearance.network.nanotrack import Proposals
from visual_tracker.media.compositing import paste
from visual_tracker.trackers import State, create_tracker
from visual_tracker.trackers.fusion.tracker import FusionSettings, FusionTracker
from visual_tracker.vision.boxes import Box, overlap

SURE, NOTHING = 10.0, -5.0


class Shapes:
    """Boxes each region in its window that differs from the backdrop."""

    def __init__(self):
        self.looks = 0

    def propose(self, image, expected, *, wide=True):
        self.looks += 1
        differs = cv2.absdiff(image, render()).any(2).astype(np.uint8)
        regions = [Box(*row[:4]) for row in cv2.connectedComponentsWithStats(differs)[2][1:].tolist() if row[4] > 50]
        distances = {box: np.hypot(*np.subtract(box.centre, expected.centre)) / expected.side for box in regions}
        near = sorted((box for box in regions if distances[box] < (2 if wide else 1)), key=distances.get)
        log_odds = np.array([SURE] * len(near) + [NOTHING])
        return Proposals(np.array([*near, expected], float), log_odds, (log_odds > 0).astype(float), 0)


class Joined(FusionTracker):
    def __init__(self, **settings):
        super().__init__(FusionSettings(**settings))

    def _second_locator(self, image, box):
        self.second = Shapes()
        return self.second


def started(tracker, *others, frames=40):
    tracker.init(render(START, *others), START)
    for _ in range(frames):
        assert tracker.update(render(START, *others)).found
    return tracker


def tumbling(index):
    """A target that changes its shape, and its texture and colours too, in every frame."""
    box = swaying(index).grown(np.exp(0.5 * np.sin(index / 5)), np.exp(-0.5 * np.sin(index / 5)))
    image = render()
    paste(image, np.random.default_rng(index).integers(0, 256, (4, 4, 3), np.uint8), box)
    return image, box


def test_it_follows_a_tumbling_target_better_than_the_filter_alone():
    overlaps = []
    for tracker in (create_tracker(), Joined()):
        started(tracker)
        results = [(tracker.update(image), box) for image, box in map(tumbling, range(40))]
        overlaps.append(np.mean([overlap(result.box, box) for result, box in results]))
    alone, joined = overlaps
    assert joined > max(alone, 0.75)


def test_it_looks_at_one_frame_in_three_while_the_target_is_steady():
    tracker = started(Joined(), frames=60)
    assert tracker.second.looks == 1 + 60 // 3


@pytest.mark.parametrize("search", [True, False])
def test_a_loss_is_admitted_and_a_stranger_in_that_place_is_not_taken(search):
    tracker = started(Joined(search=search))
    assert [tracker.update(render()).state for _ in range(10)][-1] is State.LOST
    assert not any(tracker.update(render(None, START)).found for _ in range(30))
    result = [tracker.update(render(START)) for _ in range(15)][-1]
    assert result.found
    assert overlap(result.box, START) > 0.8


def test_it_does_not_vouch_where_it_has_seen_others_like_the_target():
    beside = START.moved(70, 0)
    tracker = started(Joined(), beside)
    assert not any([tracker.update(render(None, START)).found for _ in range(30)][3:])


def test_a_first_box_at_the_frames_side_is_left_to_the_filter():
    alone, joined, start = create_tracker(), Joined(), START._replace(x=0.0)
    for tracker in (alone, joined):
        tracker.init(render(start), start)
    for index in range(10):
        image = render(start.moved(3 * index, 0))
        assert joined.update(image).box == alone.update(image).box


def test_it_does_not_vouch_across_a_break_in_the_stream():
    tracker = started(Joined())
    tracker.interrupt()
    assert not any(tracker.update(render(None, START)).found for _ in range(20))


@pytest.mark.parametrize("frames", [1, 16])
def test_it_does_not_shorten_a_target_whose_lower_part_is_hidden(frames):
    tracker = started(Joined())
    for step in range(1, 40):
        image, top = render(START), round(START.y + START.height * (1 - 0.4 * min(step / frames, 1)))
        image[top:] = render()[top:]
        assert tracker.update(image).box.height > START.height / 1.15


def test_a_half_hidden_target_that_recedes_still_gets_shorter():
    tracker = started(Joined())
    for step in range(100):
        box = START.grown(0.5 ** max((step - 20) / 80, 0))
        image, top = render(box), round(box.y + 0.7 * box.height)
        image[top:] = render()[top:]
        result = tracker.update(image)
    assert result.box.height == pytest.approx(box.height, rel=0.25)


@pytest.mark.parametrize(("name", "settings"), [("fusion", {}), ("onnx_nano", {"watch": False})])
def test_nanotrack_follows_a_car_that_swings_round(sequences, name, settings):
    if not os.environ.get("VISUAL_TRACKER_NANO"):
        pytest.skip("set VISUAL_TRACKER_NANO to a folder with NanoTrack's weights")
    tracker = create_tracker(name, model_dir=os.environ["VISUAL_TRACKER_NANO"], **settings)
    folder = sequences / "handheld" / "car-shadow"
    truth, video = (
        np.loadtxt(folder / "groundtruth_rect.txt", delimiter=","),
        cv2.VideoCapture(str(folder / "video.mp4")),
    )
    tracker.init(video.read()[1], truth[0])
    assert np.mean([overlap(tracker.update(video.read()[1]).box, box) for box in truth[1:]]) > 0.78
