import json
import re

import numpy as np
import pytest

from support.recordings import run, scene, write_folder, write_video
from visual_tracker.evaluation.following import RECORD, Trace
from visual_tracker.evaluation.protocols.people import judge, plan_trials
from visual_tracker.evaluation.truth.mot import read_people
from visual_tracker.trackers import State

RATE, SIZE = 10, (400, 300)


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


def standing(person, frames, box=(101, 51, 40, 100), rest=(1, -1, -1, -1)):
    return [(frame + 1, person, *box, *rest) for frame in frames]


def trials_of(tmp_path, *rows):
    people = read_people(write_rows(tmp_path / "gt.txt", [row for some in rows for row in some]))
    return {(trial.person, trial.direction): trial for trial in plan_trials(people, 100, SIZE, RATE)}


@pytest.mark.parametrize("rest", [(), (1,), (1, 1), (1, 1, 1.0), (1, -1, -1), (1, -1, -1, -1), (1, -4.2, 7.4, 0)])
def test_a_trial_runs_each_way_until_three_seconds_after_the_person_has_gone(tmp_path, rest):
    forward, backward = trials_of(tmp_path, standing(7, range(20, 50), rest=rest)).values()
    assert (forward.frames, backward.frames) == (range(20, 80), range(49, -1, -1))
    assert forward.truth[29].tolist() == backward.truth[0].tolist() == [100, 50, 40, 100]
    assert np.isnan(forward.truth[30:]).all()


@pytest.mark.parametrize(
    "unfit",
    [
        {"box": (101, 51, 40, 59)},
        {"box": (-2, 51, 40, 100)},
        {"rest": (1, 1, 0.79)},
        {"rest": (0, 1, 1)},
        {"rest": (1, 7, 1)},
    ],
)
def test_a_trial_waits_for_a_clear_view_of_a_pedestrian(tmp_path, unfit):
    rows = standing(1, range(10), **{"rest": (1, 1, 1)} | unfit), standing(1, range(10, 50), rest=(1, 1, 0.8))
    assert trials_of(tmp_path, *rows)[1, "forward"].frames[0] == 10


def test_a_trial_does_not_start_on_two_people_even_if_its_own_is_in_front(tmp_path):
    behind = standing(2, range(10), (121, 46, 40, 100))
    assert trials_of(tmp_path, standing(1, range(50)), behind)[1, "forward"].frames[0] == 10


@pytest.mark.parametrize(("frames", "trials"), [(19, 0), (20, 2)])
def test_a_person_must_be_seen_for_two_seconds(tmp_path, frames, trials):
    assert len(trials_of(tmp_path, standing(1, range(frames)))) == trials


def test_only_those_whose_feet_are_lower_hide_a_person_and_no_part_is_hidden_twice(tmp_path):
    others = (
        standing(2, [30], (101, 41, 40, 100)),
        standing(3, [31, 32], (81, 51, 39, 101)),
        standing(4, [31], (82, 51, 38, 101)),
        standing(4, [32], (139, 51, 40, 101)),
    )
    seen = trials_of(tmp_path, standing(1, range(40)), *others)[1, "forward"].seen
    assert seen[30:33].tolist() == [True, True, False]


@pytest.mark.parametrize(("wrong_frames", "astray"), [(5, 0), (6, 1)])
def test_held_wrong_and_astray(tmp_path, wrong_frames, astray):
    trial = trials_of(tmp_path, standing(1, range(40)))[1, "forward"]
    records = np.zeros(70, RECORD)
    records["annotated"], records["truth"], records["box"] = True, trial.truth, trial.truth[0]
    records["state"][4 : 39 + wrong_frames] = State.TRACKING
    records["box"][10, 0] += 40  # Beside it: wrong.
    records["box"][11, 0] += 20  # An overlap of a third is neither held nor wrong.
    figures = judge(trial, Trace(records), RATE)
    assert (figures["held"], figures["wrong"], figures["astray"]) == (34 / 40, wrong_frames / 70, astray)


def write_crowd(folder, video=False):
    """As MOTChallenge's download. Person 2 is annotated for half of the time, so a tracker that stays is astray."""
    rows = [(n + 1, 1, box[0] + 1, box[1] - 14, box[2], 66, 1, 1, 1) for n, box in enumerate(scene()[1])]
    write_rows(folder / "gt/gt.txt", rows + standing(2, range(6), (201, 101, 60, 90), (1, 1, 1)))
    write_rows(folder / "det/det.txt", standing(-1, range(12)))
    write_video(folder / "video.avi") if video else write_folder(folder / "img1")
    (folder / "seqinfo.ini").write_text("[Sequence]\nname=crowd\nimDir=img1\nframeRate=3\n")
    return folder


def scores_of(tmp_path, *words, status=0):
    options = ("--protocol", "people", "--tracker", "kcf:watch=false", "--json", tmp_path / "scores.json")
    assert run("eval", *words, *options) == status
    return json.loads((tmp_path / "scores.json").read_text())


def test_a_download_is_scored_by_trial_and_the_report_shows_who_went_astray(tmp_path):
    write_crowd(tmp_path / "MOT17/train/images")
    video = write_crowd(tmp_path / "MOT17/train/video", video=True)
    write_rows(video / "gt/gt.txt", standing(2, range(6), (201, 101, 60, 90)))
    scores = scores_of(tmp_path, tmp_path / "MOT17", "--jobs", 1, "--report", tmp_path)
    (entry,) = scores["trackers"].values()
    assert (entry["trials"], entry["held"], entry["astray"]) == (6, 1, pytest.approx(2 / 6))
    assert entry["directions"]["forward"]["wrong"] == pytest.approx(1 / 3)
    assert entry["directions"]["backward"]["wrong"] == 0
    assert [entry["sequences"][name]["directions"]["forward"]["astray"] for name in ("images", "video")] == [0.5, 1]
    assert sum(level["frames"] for level in entry["calibration"]) == 4 * 11 + 2 * 5
    captions = re.findall("<figcaption>(.*?)<", (tmp_path / "index.html").read_text())
    assert captions == ["Target 0", "Last held 5", "Slid onto 9"] * 2


def test_workers_that_share_a_sequence_give_the_same_trials(tmp_path):
    write_crowd(tmp_path / "crowd")
    alone, shared = (
        scores_of(tmp_path, tmp_path / "crowd", "--jobs", jobs)["trackers"]["kcf:watch=false"]["sequences"]["crowd"]
        for jobs in (1, 2)
    )
    assert len(alone["runs"]) == 4
    assert [(name, run["wrong"]) for name, run in shared["runs"].items()] == [
        (name, run["wrong"]) for name, run in alone["runs"].items()
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("gt/gt.txt", "1,2,30,40\n", "must have MOTChallenge's rows"),
        ("gt/gt.txt", "0,1,5,5,30,80\n", "frames from 1"),
        ("gt/gt.txt", "13,1,5,5,30,80\n", "12 frames, but .* names frame 13"),
        ("gt/gt.txt", "1,1,5,5,30,80\n1,1,9,5,30,80\n", "several boxes for id 1 in frame 1"),
        ("gt/gt.txt", "1,1,5,5,30,80\n2,1,5,5,3O,80\n", "line 2"),
        ("gt/gt.txt", "1,1,5,5,30,80\n", "nobody"),
        ("seqinfo.ini", "[Sequence]\nframeRate=0\n", "needs a .Sequence. section with a frameRate"),
    ],
)
def test_a_broken_file_is_named(tmp_path, capsys, name, text, cause):
    (write_crowd(tmp_path / "crowd") / name).write_text(text)
    assert run("eval", tmp_path, "--protocol", "people", "--jobs", 1) == 1
    assert re.search(cause, capsys.readouterr().err)
