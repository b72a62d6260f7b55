"""The foreground, and the box that is fitted to it."""

import cv2
import numpy as np
import pytest

from support.photo_stage import render
from visual_tracker.appearance.foreground import Foreground
from visual_tracker.trackers import State, create_tracker
from visual_tracker.trackers.fusion.outline import Outline
from visual_tracker.trackers.result import Result
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.scene import Scene

SQUARE, UPRIGHT = Box(130, 90, 60, 60), Box(140, 60, 40, 120)
SPECKLES = cv2.resize(np.random.default_rng(0).integers(0, 255, (12, 12), np.uint8), (240, 240))


def blob(box, colour=(200, 0, 200)):
    image = render()
    cv2.rectangle(image, tuple(map(round, box)), colour, cv2.FILLED)
    return image


def speckled(box):
    """A grey target with the same tones as its background."""
    image = np.tile(SPECKLES[::-1], (1, 2))[:, :320].copy()
    x, y, width, height = map(round, box)
    image[y : y + height, x : x + width] = cv2.resize(SPECKLES[:120, :120], (width, height))
    return image


def fitted(first, shown, rigidity=0.2):
    scene = Scene(blob(first))
    outline = Outline(scene, first)
    for _ in range(4):
        scene.advance(blob(shown), 0.1)
        result = outline.fitted(Result(first, State.TRACKING, 1.0), rigidity)
    return result.box


@pytest.mark.parametrize("shown", [Box(130, 90, 75, 60), Box(142, 90, 48, 60), Box(130, 78, 60, 72)])
def test_each_side_goes_to_where_the_foreground_ends(shown):
    assert fitted(SQUARE, shown) == pytest.approx(tuple(shown), abs=5)


def test_a_target_that_still_looks_as_it_did_keeps_more_of_its_box():
    shown = Box(130, 90, 68, 60)
    assert fitted(SQUARE, shown, rigidity=1.0).width < fitted(SQUARE, shown).width - 3


def test_an_upright_box_is_never_shortened():
    assert fitted(UPRIGHT, UPRIGHT._replace(height=90)).height >= UPRIGHT.height - 1e-6


def test_a_side_that_the_image_cuts_stays_cut():
    cut = Box(130, 180, 60, 60)
    assert fitted(cut, cut._replace(height=45)).is_cut(320, 240) == (False, True)


def test_motion_sets_apart_a_target_that_colour_cannot():
    def contrast(step):
        scene = Scene(speckled(SQUARE))
        foreground = Foreground(scene, SQUARE)
        for frame in range(1, 6):
            scene.advance(speckled(SQUARE.moved(step * frame, 0)), 0.1)
            odds = foreground.follow(SQUARE.moved(step * frame, 0), 1.0).odds
        return odds[22:42, 22:42].mean() - odds[:8].mean()

    assert contrast(4) > contrast(0) + 1


def test_fusion_fits_a_target_whose_shape_and_markings_keep_changing():
    def mean_overlap(**settings):
        tracker, random, overlaps = create_tracker("fusion", **settings), np.random.default_rng(0), []
        tracker.init(blob(SQUARE), SQUARE)
        for frame in range(1, 61):
            shown = SQUARE.grown(1 + 0.35 * np.sin(frame / 4), 1.0)
            image = blob(shown)
            for x, y in random.uniform(-18, 18, (6, 2)) + shown.centre:
                cv2.circle(image, (round(x), round(y)), 4, (120, 0, 160), cv2.FILLED)
            overlaps.append(overlap(tracker.update(image).box, shown))
        return np.mean(overlaps)

    assert mean_overlap() > mean_overlap(follow_shape=False) + 0.03
