import cv2
import numpy as np
import pytest
import skimage.data

from visual_tracker.trackers import create_tracker
from visual_tracker.vision.boxes import Box, overlap

PHOTOGRAPH = np.ascontiguousarray(skimage.data.astronaut()[:360, :480, ::-1])
FACE = Box(185, 80, 80, 90)


def results(name, images, **settings):
    tracker = create_tracker(name, **settings)
    tracker.init(PHOTOGRAPH, FACE)
    return [tracker.update(image) for image in images]


@pytest.mark.parametrize("name", ["superpixel", "pmlt", "scm"])
def test_the_box_grows_with_the_target(name):
    zooms = 1.015 ** np.arange(1, 21)
    images = [cv2.warpAffine(PHOTOGRAPH, cv2.getRotationMatrix2D(FACE.centre, 0, zoom), (480, 360)) for zoom in zooms]
    assert overlap(results(name, images, watch=False)[-1].box, FACE.grown(zooms[-1])) > 0.75  # a fixed box gets 0.55


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("superpixel", {"superpixels": 0}),
        ("pmlt", {"target_pairs": 0}),
        ("pmlt", {"seed": 1}),
        ("scm", {"discriminative": False}),
        ("scm", {"generative": False}),
        ("scm", {"cascade": False, "particles": 90}),
    ],
    ids=str,
)
def test_a_variant_follows_the_target_in_its_own_way(name, change):
    images = [np.roll(PHOTOGRAPH, 5 * frame, axis=1) for frame in range(1, 7)]
    usual, varied = (results(name, images, watch=False, **settings) for settings in ({}, change))
    assert [result.box for result in varied] != [result.box for result in usual]
    assert overlap(varied[-1].box, FACE.moved(30, 0)) > 0.7


@pytest.mark.parametrize(("superpixels", "found"), [(6, True), (0, False)])
def test_superpixels_catch_a_jump_of_a_third_of_the_frame(superpixels, found):
    images = [PHOTOGRAPH] * 2 + [np.roll(PHOTOGRAPH, 160, axis=1)] * 2
    last = results("superpixel", images, watch=False, superpixels=superpixels)[-1]
    assert (overlap(last.box, FACE.moved(160, 0)) > 0.5) == found


def test_scm_reports_how_much_is_covered():
    covered = PHOTOGRAPH.copy()
    covered[70:180, 170:215] = skimage.data.gravel()[:110, :45, None]
    clear, partly = (result.interference.occluded_fraction for result in results("scm", [PHOTOGRAPH, covered]))
    assert clear < 0.05
    assert partly == pytest.approx(30 / FACE.width, abs=0.15)


def test_scm_needs_one_of_its_models():
    with pytest.raises(ValueError, match="discriminative or generative must be true"):
        create_tracker("scm", discriminative=False, generative=False)
