import itertools

import cv2
import numpy as np
import pytest

from support.photo_stage import SIZE, START, noisy, render, swaying
from visual_tracker.media.sources.opening import open_source
from visual_tracker.stamps import SECOND
from visual_tracker.targets import TargetSet
from visual_tracker.targets.stream.freezes import FreezeDetector

STILL = render(START)


def frozen(images, rate=30, **options):
    detector = FreezeDetector()
    return [detector.see(image, n * SECOND // rate, **options) or detector.is_frozen for n, image in enumerate(images)]


def live(count=10, through=lambda image: image):
    return [through(noisy(STILL, seed)) for seed in range(count)]


def jpeg(image):
    return cv2.imdecode(cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, 70))[1], cv2.IMREAD_COLOR)


def shifted(pixels):
    return cv2.warpAffine(STILL, np.float32([[1, 0, pixels], [0, 1, 0]]), SIZE, borderMode=cv2.BORDER_WRAP)


def panned(count):
    return [shifted(3 * index) for index in range(count)]


def stuck(images, repeats=45):
    return images + images[-1:] * repeats


@pytest.mark.parametrize("rate", [5, 10, 30, 90])
@pytest.mark.parametrize("through", [np.copy, jpeg, lambda image: image[..., 0]], ids=["raw", "jpeg", "grey"])
def test_a_live_picture_that_stops_is_frozen_within_half_a_second(rate, through):
    assert frozen(stuck(live(10, through), rate // 2), rate)[-1]


def test_targets_are_lost_during_a_freeze_and_taken_up_after_it():
    targets, images = TargetSet(), stuck(live(), 30) + live()
    targets.select(START)
    claims = [targets.update(image, index * SECOND // 30).primary.claimed for index, image in enumerate(images)]
    assert (all(claims[:10]), any(claims[24:40]), claims[-1]) == (True, False, True)


@pytest.mark.parametrize(
    "images",
    [
        [STILL] * 45,
        stuck([render(swaying(index)) for index in range(40)]),
        stuck([jpeg(render(swaying(index))) for index in range(40)]),
        stuck([STILL] * 3 + panned(30)),
        stuck([shifted(position) for position in np.cumsum([4] * 20 + [2, 1, 0.2])]),
        stuck([STILL] * 3 + [shifted(index / 4) for index in range(30)]),
        [image for image in live() for _ in range(8)],
        [image for image in live(3) for _ in range(30)],
    ],
    ids=[
        "simulator",
        "target stops",
        "in jpeg",
        "simulated camera stops",
        "brakes",
        "creeps and stops",
        "driver fills in",
        "only keyframes differ",
    ],
)
def test_a_still_scene_is_not_a_freeze(images):
    assert not any(frozen(images))


def test_a_keyframe_may_repeat_for_longer_but_not_for_ever():
    states = frozen(stuck([*(noisy(STILL, seed, 0.4) for seed in range(10)), noisy(STILL, 10, 4)]))
    assert (any(states[:35]), states[-1]) == (False, True)


@pytest.mark.parametrize(
    "images",
    [[STILL] * 30 + live(), [image for image in live(3) for _ in range(30)] + panned(20)],
    ids=["began frozen", "compressed, and stood still before"],
)
def test_an_earlier_stillness_excuses_only_a_simulator(images):
    assert frozen(stuck(images, 15))[-1]


def test_it_can_be_turned_off():
    assert not any(frozen(stuck(live()), freeze_after=0))


@pytest.mark.parametrize("clip", ["otb/Jogging-1", "people/PETS09-S2L1"])
def test_real_footage_freezes_only_when_it_stops(sequences, clip):
    with open_source(sequences / clip / "video.mp4") as source:
        images = [frame.image for frame in itertools.islice(source, 30)]
    with_duplicates = [image for index, image in enumerate(images) for _ in range(1 + index % 4)]
    states = frozen(stuck(with_duplicates, 14))
    assert (any(states[:-14]), states[-1]) == (False, True)
