"""The appearance models of superpixel, pmlt and scm, each used alone."""

import functools

import cv2
import numpy as np
import pytest
import skimage.data

from visual_tracker.appearance.histogram_svm import HistogramSvmModel
from visual_tracker.appearance.hue_proposals import HueModel
from visual_tracker.appearance.pairwise.model import PairwiseModel
from visual_tracker.appearance.sparse.classifier import SparseClassifier
from visual_tracker.appearance.sparse.collaborative import CollaborativeModel
from visual_tracker.appearance.sparse.patches import SparsePatchModel
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.sampling import candidates

PHOTOGRAPH = cv2.resize(skimage.data.astronaut()[..., ::-1], (256, 256), interpolation=cv2.INTER_AREA)
FACE = Box(84, 32, 56, 60)
MOVED, MOVED_FACE = np.roll(PHOTOGRAPH, (90, 70), (0, 1)), FACE.moved(70, 90)
MODELS = {
    "pairwise": functools.partial(PairwiseModel, nodes=200, target_pairs=1.0, memory=1.0),
    "histogram and SVM": HistogramSvmModel,
    "classifier": SparseClassifier,
    "patches": SparsePatchModel,
    "collaborative": CollaborativeModel,
}


@pytest.fixture
def random():
    return np.random.default_rng(0)


def covered(share):
    image, (x, y, width, height) = PHOTOGRAPH.copy(), FACE
    image[y : y + height, x : x + int(share * width)] = skimage.data.gravel()[:height, : int(share * width), None]
    return image


@pytest.mark.parametrize("kind", MODELS.values(), ids=MODELS)
def test_the_target_outscores_the_background_in_another_frame(kind, random):
    boxes = np.vstack([candidates.background(random, MOVED_FACE, 40, 0.3, 2.0), MOVED_FACE])
    assert kind(PHOTOGRAPH, FACE, random).score(MOVED, boxes).argmax() == 40


def test_hue_proposes_the_target_from_the_whole_frame(random):
    points = HueModel(PHOTOGRAPH, FACE).propose(MOVED, Box(0, 0, 256, 256), np.array(FACE[2:]), 3, 20, random)
    assert overlap(candidates.boxes_around(points, np.array(FACE[2:])), MOVED_FACE).max() > 0.7


def test_the_classifier_selects_a_few_pixels(random):
    assert 32 <= len(SparseClassifier(PHOTOGRAPH, FACE, random).pixels) <= 160


def test_the_occlusion_map_marks_the_covered_side(random):
    model = SparsePatchModel(PHOTOGRAPH, FACE, random)
    assert model.occlusion_map(PHOTOGRAPH, FACE).mean() < 0.05
    half = model.occlusion_map(covered(0.5), FACE)
    assert half[:, :5].mean() > 0.8
    assert half[:, 9:].mean() < 0.05


def test_a_hidden_target_is_not_learnt(random):
    model, boxes = SparsePatchModel(PHOTOGRAPH, FACE, random), np.array([FACE])
    before = model.score(PHOTOGRAPH, boxes)
    model.learn(covered(1.0), FACE)
    assert model.score(PHOTOGRAPH, boxes) == before
    assert 0 < model.score(covered(1.0), boxes) < before / 3


def test_the_cascade_finds_the_full_models_winner(random):
    model = CollaborativeModel(PHOTOGRAPH, FACE, random)
    for _ in range(4):
        boxes = candidates.scatter(random, MOVED_FACE.moved(5, -4), 150, 8, 0.03)
        winner, _ = model.best(model.sketch(MOVED, boxes), np.zeros(150))
        assert winner == tuple(boxes[model.score(MOVED, boxes).argmax()])
