"""Results that users stored with an earlier release must open in this one.

stored/VERSION holds what that release wrote for seven frames, the last three blank, or their labels. Never write
those files again: when a format grows, add a folder.
"""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from support.recordings import image_messages, run, scene, stamp_of, strip_definitions, write_bag, write_truth
from visual_tracker.cli.label.label_file import LabelFile
from visual_tracker.cli.track.results import CSV_COLUMNS, INTERFERENCE_TOPIC, TARGETS_TOPIC
from visual_tracker.evaluation.truth.box_topics import read_table
from visual_tracker.media.bags.reader import Bag
from visual_tracker.trackers import State

pytest.importorskip("rosbags")
STORED = Path(__file__).with_name("stored") / "0.1"
ROWS = list(csv.DictReader((STORED / "boxes.csv").read_text().splitlines()))


@pytest.mark.parametrize("name", ["boxes.csv", "saved.csv", "results"])
def test_stored_results_are_read_and_scored(tmp_path, name):
    table = read_table(STORED / name, prefer_stamps=True)
    np.testing.assert_allclose(table.boxes[3], (37.19679, 80.28133, 39.87302, 36.52351), atol=1e-4)
    np.testing.assert_allclose(table.confidences[3:5], (0.988428, 0.1), atol=1e-6)
    assert table.states.tolist() == [State.TRACKING] * 4 + [State.LOST] * 3
    assert [table.row_of(frame, stamp_of(frame)) for frame in range(7)] == list(range(7))

    bag = write_bag(tmp_path / "run", image_messages()[:7])
    write_truth(tmp_path / "run.txt", scene()[1][:7])
    assert run("eval", bag, "--boxes", f"old={STORED / name}", "--json", tmp_path / "scores.json") == 0
    assert json.loads((tmp_path / "scores.json").read_text())["trackers"]["old"]["long_term_recall"] == 4 / 7


def test_stored_labels_are_resumed_and_scored(tmp_path):
    path = STORED.with_name("0.2") / "labels.csv"
    boxes = LabelFile(path).boxes
    assert (list(boxes), boxes[0]) == ([0, 3, 5, 6], (35, 75, 39, 36))
    assert np.isnan(boxes[5]).all()

    bag, perfect = write_bag(tmp_path / "run", image_messages()[:7]), write_truth(tmp_path / "a.txt", scene()[1][:7])
    assert run("eval", bag, "--truth", path, "--boxes", perfect, "--json", tmp_path / "scores.json") == 0
    scores = json.loads((tmp_path / "scores.json").read_text())["trackers"]["a"]
    assert (scores["mean_overlap"], scores["long_term_precision"]) == pytest.approx((1, 3 / 4), abs=1e-3)


def test_columns_are_only_ever_added_at_the_end():
    assert list(CSV_COLUMNS[: len(ROWS[0])]) == list(ROWS[0])


@pytest.mark.parametrize("own_definitions", [True, False])
def test_every_field_of_the_stored_bag_keeps_its_value(tmp_path, own_definitions):
    """Humble records no definitions, and `ros2 bag play` ignores them, so today's must fit the old bytes too."""
    path = shutil.copytree(STORED / "results", tmp_path / "results")
    with Bag(path if own_definitions else strip_definitions(path)) as bag:
        boxes, causes = ([e.message for e in bag.messages([topic])] for topic in (TARGETS_TOPIC, INTERFERENCE_TOPIC))
    for row, array, statuses in zip(ROWS, boxes, causes, strict=True):
        (target,), (status,) = array.targets, statuses.statuses
        fields = vars(status) | vars(target) | {f"position_{axis}": getattr(target.position, axis) for axis in "xyz"}
        columns = [column for column in row if column not in ("frame", "stamp", "state")]
        np.testing.assert_allclose([fields[c] for c in columns], [float(row[c]) for c in columns], atol=1e-5)
        assert (array.image_width, array.image_height, array.primary_id, target.id, status.id) == (320, 240, 1, 1, 1)
        assert (target.state, len(status.view_scores)) == (getattr(target, row["state"]), 3)
    assert causes[-1].statuses[0].duration == pytest.approx(0.1)
