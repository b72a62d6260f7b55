import cv2
import numpy as np
import pytest
import skimage.data

from visual_tracker.vision.boxes import Box
from visual_tracker.vision.patches import cut, cut_many
from visual_tracker.vision.sampling import candidates
from visual_tracker.vision.sampling.particle_search import ParticleSearch
from visual_tracker.vision.sampling.sheets import sheet_of

BOX = Box(100, 80, 40, 60)


def test_boxes_on_a_sheet_show_what_they_show_in_the_image():
    image = cv2.GaussianBlur(skimage.data.camera(), (0, 0), 3)
    boxes = np.array([BOX, BOX.moved(9.5, -7), BOX.grown(1.2), BOX.grown(3), BOX.moved(300, 300), BOX.moved(-120, 0)])
    for patch, box in zip(cut_many(*sheet_of(image, boxes, 32), (32, 32)), boxes, strict=True):
        assert cv2.absdiff(patch, cut(image, Box(*box), (32, 32))).mean() < 1.5


def test_a_sheet_does_not_grow_with_the_target():
    image, boxes = np.zeros((1080, 1920), np.uint8), np.array([BOX, BOX.moved(20, 20)])
    assert sheet_of(image, 8 * boxes, 32)[0].shape == sheet_of(image, boxes, 32)[0].shape


def test_background_keeps_its_distance():
    boxes = candidates.background(np.random.default_rng(0), BOX, 200, 0.25, 1.3)
    offsets = (np.abs(candidates.centres(boxes) - BOX.centre) / BOX[2:]).max(1)
    assert 0.25 <= offsets.min() < offsets.max() <= 1.3


def test_two_peaks_are_not_blended():
    boxes = np.array([BOX, BOX.moved(2, 0), BOX.moved(200, 0)])
    assert candidates.posterior_mean(boxes, np.ones(3), 0.1) == pytest.approx(BOX.moved(1, 0))


def test_a_doubtful_search_widens_and_holds_the_size():
    search = ParticleSearch(BOX, (480, 640), np.random.default_rng(0), spread=0.3)
    search.settle(BOX, score=1.0, share=0.6)
    calm = search.distances(search.wide_round(500)).mean()
    for _ in range(6):
        search.settle(BOX.grown(1.3), score=0.2, share=0.6)
    assert search.doubtful_frames == 6
    assert search.box == pytest.approx(BOX)
    assert search.distances(search.wide_round(500)).mean() > 1.5 * calm


def test_a_lasting_lower_score_is_trusted_again():
    search = ParticleSearch(BOX, (480, 640), np.random.default_rng(0), spread=0.3)
    for score in [1.0] + [0.4] * 100:
        search.settle(BOX, score, share=0.6)
    assert search.doubtful_frames == 0
