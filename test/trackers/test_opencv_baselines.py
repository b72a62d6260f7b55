import os

import cv2
import numpy as np
import pytest
import skimage.data

from support.toy_network import write_toy_weights
from visual_tracker.trackers import State, create_tracker
from visual_tracker.vision.boxes import overlap

PHOTOGRAPH = cv2.resize(skimage.data.astronaut(), (240, 240))
FACE = (80, 30, 50, 60)


@pytest.fixture(params=["opencv_csrt", "opencv_kcf", "opencv_nano"])
def bare(request):
    settings = {"model_dir": os.environ.get("VISUAL_TRACKER_NANO", "")} if request.param == "opencv_nano" else {}
    try:
        return create_tracker(request.param, watch=False, **settings)
    except ValueError as error:
        pytest.skip(f"{error} (VISUAL_TRACKER_NANO names NanoTrack's weights)")


def run(tracker, image, box, step=2, frames=4):
    tracker.init(image, box)
    return [tracker.update(np.roll(image, step * frame, axis=1)) for frame in range(1, frames + 1)]


@pytest.mark.parametrize("channels", [1, 3])
def test_grey_frames_are_tracked(bare, channels):
    grey = np.dstack([cv2.cvtColor(PHOTOGRAPH, cv2.COLOR_BGR2GRAY)] * channels)
    assert overlap(run(bare, grey, FACE)[-1].box, (88, 30, 50, 60)) > 0.5


@pytest.mark.parametrize("box", [(90.4, 50.6, 2, 2), (100, 10, 2, 220), (5, 100, 230, 2.5), (-9, 225, 30, 30)])
def test_awkward_boxes_give_finite_ones(bare, box):
    boxes = np.array([result.box for result in run(bare, PHOTOGRAPH, box, frames=2)])
    assert np.isfinite(boxes).all()
    assert (boxes[:, 2:] > 0).all()


def test_a_second_init_equals_a_fresh_start(bare):
    fresh = run(bare, PHOTOGRAPH, FACE)
    run(bare, PHOTOGRAPH, (20, 150, 70, 40), frames=1)
    assert [result.box for result in run(bare, PHOTOGRAPH, FACE)] == [result.box for result in fresh]


@pytest.mark.skipif(not hasattr(cv2, "TrackerKCF_create"), reason="this OpenCV lacks the contrib modules")
def test_without_the_watch_boxes_and_state_are_opencvs_own():
    peer, ours = cv2.TrackerKCF_create(), create_tracker("opencv_kcf", watch=False)
    peer.init(PHOTOGRAPH, FACE)
    ours.init(PHOTOGRAPH, FACE)
    states = []
    for image in (PHOTOGRAPH, np.roll(PHOTOGRAPH, 4, axis=1), np.zeros_like(PHOTOGRAPH)):
        (found, box), result = peer.update(image), ours.update(image)
        assert result.state == (State.TRACKING if found else State.LOST)
        assert not found or result.box == box
        states.append(found)
    assert states == [True, True, False]


@pytest.mark.parametrize(("name", "missing"), [("opencv_csrt", "CSRT"), ("opencv_kcf", "KCF"), ("opencv_nano", "Nano")])
def test_a_missing_constructor_says_what_to_install(monkeypatch, name, missing):
    monkeypatch.delattr(cv2, f"Tracker{missing}_create", raising=False)
    with pytest.raises(ValueError, match="opencv-contrib-python-headless"):
        create_tracker(name)


@pytest.mark.skipif(not hasattr(cv2, "TrackerNano_create"), reason="this OpenCV is older than 4.7")
def test_missing_or_broken_weights_are_named(tmp_path):
    with pytest.raises(ValueError, match="model_dir must be a folder"):
        create_tracker("opencv_nano")
    for name in ("backbone.onnx", "head.onnx"):
        (tmp_path / name).write_text("not a network")
    with pytest.raises(ValueError, match="cannot load the weights"):
        create_tracker("opencv_nano", model_dir=str(tmp_path))


@pytest.mark.skipif(not hasattr(cv2, "TrackerNano_create"), reason="this OpenCV is older than 4.7")
def test_weights_that_opencv_would_misread_are_refused(tmp_path):
    write_toy_weights(tmp_path)
    with pytest.raises(ValueError, match="not version 2 of NanoTrack"):
        create_tracker("opencv_nano", model_dir=str(tmp_path))
