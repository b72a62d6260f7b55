import json
import os
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest

from support.photo_stage import START, render, swaying
from visual_tracker.trackers import TRACKER_NAMES, State, create_tracker
from visual_tracker.trackers.memory.album import KEPT
from visual_tracker.trackers.memory.memory import chosen_target
from visual_tracker.trackers.memory.saved_target import MAX_BYTES, SavedTarget, read_target
from visual_tracker.vision.boxes import Box, overlap

FORMAT_1 = Path(__file__).with_name("format_1.target")
"""Saved by 0.2.0, of the stage's first photograph. Never write it again: every later release must open it."""
ELSEWHERE, STRANGER = Box(210.0, 30.0, 72.0, 84.0), Box(40.0, 100.0, 72.0, 84.0)


def first_claim(tracker, image, frames=40):
    results = (tracker.update(image) for _ in range(frames))
    return next((result.box for result in results if result.found), None)


def crop():
    x, y, width, height = map(round, START)
    return render(START)[y : y + height, x : x + width]


@pytest.mark.parametrize("name", TRACKER_NAMES)
def test_every_tracker_finds_a_target_of_format_1_follows_it_and_saves_it(name, tmp_path):
    try:
        tracker = create_tracker(name)
    except ValueError as error:
        pytest.skip(str(error))
    tracker.load(FORMAT_1)
    assert tracker.update(render(None, STRANGER)).state is State.LOST
    assert overlap(first_claim(tracker, render(ELSEWHERE, STRANGER)), ELSEWHERE) > 0.6
    result = tracker.update(render(ELSEWHERE.moved(2, 1), STRANGER))
    assert result.found
    assert overlap(result.box, ELSEWHERE.moved(2, 1)) > 0.5
    tracker.save(tmp_path / "again")
    assert read_target(tmp_path / "again") == read_target(FORMAT_1)


@pytest.mark.parametrize("scale", [0.4, 3])
@pytest.mark.parametrize("how", ["load", "crop", "large crop", "box"])
def test_it_is_found_at_any_size_and_nothing_else_is_claimed(how, scale):
    tracker = create_tracker()
    if how == "load":
        tracker.load(FORMAT_1)
    elif how == "box":
        tracker.enrol(render(START), START)
    else:
        tracker.enrol(crop() if how == "crop" else cv2.resize(crop(), None, fx=40, fy=40))
    without, within = (
        cv2.resize(render(box, STRANGER), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        for box in (None, ELSEWHERE)
    )
    assert first_claim(tracker, without, 20) is None
    assert overlap(first_claim(tracker, within), ELSEWHERE.rescaled(scale, scale)) > 0.6


def test_a_colour_target_is_found_by_a_grey_camera():
    tracker = create_tracker()
    tracker.load(FORMAT_1)
    assert overlap(first_claim(tracker, cv2.cvtColor(render(ELSEWHERE), cv2.COLOR_BGR2GRAY)), ELSEWHERE) > 0.6


@pytest.mark.parametrize("shape", [(2, 2), (3, 4000, 3), (4000, 2, 3), (300, 300, 3)])
@pytest.mark.parametrize("frame", [render(), np.zeros((4, 6), np.uint8)], ids=["stage", "tiny"])
def test_a_picture_of_nothing_is_never_claimed(shape, frame, tmp_path):
    tracker = create_tracker()
    tracker.enrol(np.zeros(shape, np.uint8))
    tracker.save(tmp_path / "nothing")
    tracker.load(tmp_path / "nothing")
    assert first_claim(tracker, frame, 10) is None


def test_a_few_pictures_are_kept_and_all_are_of_the_target():
    tracker, boxes = create_tracker(), [swaying(2 * index) for index in range(130)]
    tracker.init(render(START), START, 0)
    for index, box in enumerate(boxes[1:], 1):
        tracker.update(render(None, box) if index > 115 else render(box), index / 10)
    pictures = tracker.remembered().pictures
    assert 1 < len(pictures) <= KEPT
    for image, box in (picture.opened() for picture in pictures):
        x, y, width, height = map(round, box)
        shown = cv2.resize(image[y : y + height, x : x + width], crop().shape[1::-1])
        assert np.corrcoef(shown.ravel(), crop().ravel())[0, 1] > 0.7


def test_once_found_it_is_known_after_a_loss_by_its_other_saved_views():
    recoloured = render(START)
    x, y, width, height = map(round, START)
    recoloured[y : y + height, x : x + width] = crop()[..., ::-1]
    first, other = (chosen_target(image, START).pictures[0] for image in (render(START), recoloured))
    confidences = []
    for views in ((first,), (other, first)):
        tracker = create_tracker()
        tracker.recall(SavedTarget(views))
        assert overlap(first_claim(tracker, render(START)), START) > 0.6
        assert first_claim(tracker, render(None), 10) is None
        confidences.append(sum(tracker.update(recoloured).confidence for _ in range(10)))
    assert confidences[1] > confidences[0] + 1, confidences


def rewritten(path, index=lambda index: index, picture=lambda content: content):
    with zipfile.ZipFile(FORMAT_1) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(name, json.dumps(index(json.loads(content))) if name == "target.json" else picture(content))


def other_archive(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data.pkl", "")


def flipped_bit(path):
    content = bytearray(FORMAT_1.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def with_box(box):
    return lambda path: rewritten(path, lambda index: index | {"pictures": [{"file": "0.jpg", "box": box}]})


WIDE = cv2.imencode(".jpg", np.zeros((8, 9000), np.uint8))[1].tobytes()


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: None, "no such file"),
        (os.mkfifo, "not a file"),
        (Path.touch, "empty"),
        (lambda path: path.write_bytes(FORMAT_1.read_bytes()[:-30]), "cut short"),
        (flipped_bit, "damaged"),
        (lambda path: path.write_text("x,y,width,height"), "not a saved target"),
        (other_archive, "not a saved target"),
        (lambda path: rewritten(path, lambda index: [index]), "does not describe"),
        (lambda path: rewritten(path, lambda index: {"format": 2}), "format 2.*upgrade"),
        (lambda path: path.write_bytes(bytes(MAX_BYTES + 1)), "too large"),
        (lambda path: rewritten(path, picture=lambda _: bytes(MAX_BYTES)), "too large"),
        (lambda path: rewritten(path, picture=lambda _: WIDE), "too large"),
        (lambda path: rewritten(path, lambda index: index | {"pictures": index["pictures"] * 99}), "1 to 32"),
        (with_box([900, 0, 9, 9]), "outside"),
        (with_box([0, 0, float("nan"), 9]), "finite"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause_and_the_target_stays(write, cause, tmp_path):
    tracker = create_tracker()
    tracker.init(render(None, STRANGER), STRANGER)
    write(tmp_path / "x")
    with pytest.raises(ValueError, match=f"/x: .*{cause}"):
        tracker.load(tmp_path / "x")
    assert tracker.update(render(None, STRANGER)).state is State.TRACKING


def test_there_is_nothing_to_save_before_a_target(tmp_path):
    with pytest.raises(ValueError, match="before save"):
        create_tracker().save(tmp_path / "x")
    assert not list(tmp_path.iterdir())
