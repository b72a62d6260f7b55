import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from support.recordings import (
    IMAGE_TOPIC,
    image_message,
    image_messages,
    run,
    scene,
    stamp_of,
    write_bag,
    write_folder,
    write_truth,
)
from support.screen import wait_until
from visual_tracker.cli.label.filling import BACKWARD, FORWARD, Filler
from visual_tracker.cli.label.label_file import LabelFile
from visual_tracker.evaluation.tracker_options import choose_trackers
from visual_tracker.evaluation.truth.box_table import ABSENT
from visual_tracker.evaluation.truth.datasets import Recording
from visual_tracker.evaluation.truth.footage import open_footage
from visual_tracker.media.sources.opening import open_source
from visual_tracker.media.sources.reel import Reel
from visual_tracker.vision.boxes import Box, overlap

ZOOM = 2
"""Of `scene` on the test's screen."""
TRUTH = [Box(*box) for box in scene()[1].tolist()]


class Labelling:
    """The command in its window."""

    def __init__(self, screen, source, out):
        self.screen, self.out = screen, out
        command = [sys.executable, "-m", "visual_tracker", "label", source, "--out", out, "--tracker", "kcf"]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | screen.environment)
        screen.point_at("Label.*frame")

    def press(self, keys, then_shows):
        self.screen.xdotool(f"key {keys}")
        self.wait_for(then_shows)

    def wait_for(self, frame):
        title = f"getwindowname {self.screen.window}"
        wait_until(lambda: self.screen.xdotool(title).endswith(f"frame {frame}\n"), f"frame {frame}, filled in")

    def draw(self, box):
        x, y, width, height = box.rescaled(ZOOM, ZOOM)
        self.screen.drag(x, y, x + width, y + height)

    def saved(self, *frames):
        wait_until(lambda: tuple(LabelFile(self.out).boxes) == frames, f"labels on {frames}")
        return LabelFile(self.out).boxes

    def end(self):
        said = self.process.communicate(timeout=120)[1]
        return self.process.returncode, said


@pytest.fixture
def labelling(screen):
    started = []

    def start(*paths):
        started.append(Labelling(screen, *paths))
        return started[-1]

    yield start
    for each in started:
        each.process.kill()


def filled(tmp_path, boxes):
    reel, labels = Reel(open_source(write_folder(tmp_path / "run"))), LabelFile(tmp_path / "run.csv")
    for index, box in boxes.items():
        labels.put(reel.frame(index), box)
    filler = Filler(reel, choose_trackers(["kcf:watch=false"])[0], labels)
    while filler.advance():
        pass
    return filler


def test_from_an_unlabelled_bag_through_a_kill_to_a_verdict(tmp_path, labelling, capsys):
    bag, out = write_bag(tmp_path / "run"), tmp_path / "run.csv"
    assert run("eval", bag) == 1
    assert f"visual-tracker label {bag} --out {out}" in capsys.readouterr().err

    window = labelling(bag, out)
    window.draw(TRUTH[0])
    window.saved(0)
    window.press("End", then_shows=11)
    window.draw(TRUTH[11].moved(150, 0))
    window.saved(0, 11)
    window.process.kill()
    window.end()

    window = labelling(bag, out)
    window.wait_for(11)
    window.press("d", then_shows=6)
    window.press("f", then_shows=6)
    window.saved(0, 6, 11)
    window.press("Left Left x Down Down Delete", then_shows=11)
    assert np.isnan(window.saved(0, 4, 6)[4]).all()
    window.press("z z", then_shows=4)
    window.saved(0, 6, 11)
    window.screen.drag(10, 490, 799, 490)  # Along the timeline, to its end.
    window.wait_for(11)
    window.draw(TRUTH[11])
    wait_until(lambda: LabelFile(out).boxes[11].x < 150, "the new box")
    window.screen.xdotool("key q")
    status, said = window.end()
    assert (status, "visual-tracker eval" in said) == (0, True)
    assert overlap(np.array(list(window.saved(0, 6, 11).values())), scene()[1][[0, 6, 11]]).min() > 0.75

    write_truth(tmp_path / "astray.txt", np.add(scene()[1], (150, 0, 0, 0)))
    words = ("--tracker", "kcf", "--boxes", tmp_path / "astray.txt", "--jobs", 1, "--json", tmp_path / "scores.json")
    assert run("eval", bag, *words) == 0
    verdict = json.loads((tmp_path / "scores.json").read_text())["verdict"]
    assert (verdict["best"], verdict["text"][0]) == ("kcf", "The data cannot tell kcf and astray apart.")  # Two labels.


def test_a_signal_ends_it_and_no_label_means_no_file(tmp_path, labelling):
    window = labelling(write_folder(tmp_path / "run"), tmp_path / "run.csv")
    window.press("Right", then_shows=1)
    window.process.send_signal(signal.SIGTERM)
    assert window.end() == (130, "visual-tracker: interrupted\n")
    assert os.listdir(tmp_path) == ["run"]


def test_both_directions_agree_between_true_labels_and_nothing_filled_in_is_saved(tmp_path):
    filler = filled(tmp_path, {2: TRUTH[2], 9: TRUTH[9]})
    assert [set(filler.suggestions(n)) for n in (0, 2, 5, 11)] == [{BACKWARD}, set(), {FORWARD, BACKWARD}, {FORWARD}]
    assert min(overlap(box, TRUTH[n]) for n in range(12) for box in filler.suggestions(n).values()) > 0.7
    assert not filler.survey(12)[1].any()
    assert list(LabelFile(tmp_path / "run.csv").boxes) == [2, 9]


def test_they_disagree_between_labels_on_different_things_and_none_starts_from_an_absence(tmp_path):
    visited, disputed = filled(tmp_path, {0: TRUTH[0], 5: TRUTH[5].moved(150, 0), 8: ABSENT}).survey(12)
    assert (np.flatnonzero(visited).tolist(), np.flatnonzero(disputed).tolist()) == ([1, 2, 3, 4, 6, 7], [1, 2, 3, 4])


@pytest.mark.parametrize("trimmed", [False, True])
def test_labels_find_their_frames_where_stamps_repeat_and_in_a_trimmed_bag(tmp_path, trimmed):
    stamps = [stamp_of(n if trimmed else n // 3) for n in range(12)]
    entries = [(IMAGE_TOPIC, image_message(*pair)) for pair in zip(scene()[0], stamps, strict=True)]
    with open_source(write_bag(tmp_path / "run", entries)) as source:
        reel, labels = Reel(source), LabelFile(tmp_path / "run.csv")
        for index in (2, 4, 8):
            labels.put(reel.frame(index), TRUTH[index])
    bag = write_bag(tmp_path / "copy", entries[2 * trimmed :])
    with open_footage(Recording("run", bag, tmp_path / "run.csv")) as footage:
        assert [step.frame + 2 * trimmed for step in footage.steps() if step.truth] == [2, 4, 8]


def test_a_second_window_cannot_undo_the_work_of_the_first(tmp_path):
    reel = Reel(open_source(write_folder(tmp_path / "run")))
    first, second = LabelFile(tmp_path / "run.csv"), LabelFile(tmp_path / "run.csv")
    first.put(reel.frame(1), TRUTH[1])
    with pytest.raises(OSError, match="another program"):
        second.put(reel.frame(2), TRUTH[2])
    assert (list(LabelFile(tmp_path / "run.csv").boxes), second.boxes) == ([1], {})
    first.undo()
    assert LabelFile(tmp_path / "run.csv").boxes == {}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("35,75,39,36\n", "choose another name"),
        (f"frame,stamp,x,y,width,height,note\n0,{stamp_of(0)},35,75,39,36,sunny\n", "choose another name"),
        ("frame,stamp,x,y,width,height\n0,5.0,35,75,39,36\n", "of another recording"),
        (f"frame,stamp,x,y,width,height\n90,{stamp_of(90)},35,75,39,36\n", "of another recording"),
    ],
)
def test_a_file_that_is_not_this_recordings_labels_is_left_alone(tmp_path, capsys, content, cause):
    pytest.importorskip("tkinter")
    (tmp_path / "other.csv").write_text(content)
    assert run("label", write_bag(tmp_path / "run", image_messages()[:2]), "--out", tmp_path / "other.csv") == 1
    assert cause in capsys.readouterr().err
    assert (tmp_path / "other.csv").read_text() == content
