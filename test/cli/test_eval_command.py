import base64
import csv
import json
import os
import re
import signal
import subprocess
import sys

import numpy as np
import pytest
import yaml

from support.recordings import (
    BOX,
    IMAGE_TOPIC,
    cut_short,
    image_message,
    run,
    scene,
    stamp_of,
    write_bag,
    write_folder,
    write_sequence,
    write_stream,
    write_truth,
)
from visual_tracker.cli.main import VERSION
from visual_tracker.trackers import DEFAULT_TRACKER


@pytest.fixture
def score(tmp_path):
    def score(*words, status=0, running=("--jobs", 1)):
        assert run("eval", *words, *running, "--json", tmp_path / "scores.json") == status
        return json.loads((tmp_path / "scores.json").read_text())

    return score


@pytest.fixture(scope="module")
def three_forms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    for recording in (
        write_folder(folder / "folder"),
        *(write_bag(folder / s, storage=s) for s in ("mcap", "sqlite3")),
    ):
        write_truth(recording.with_suffix(".txt"))
    return folder


def boxes_by_form(folder):
    """All but the stamp."""
    files = sorted(folder.glob("*/*.csv"))
    return [[row[2:] for row in csv.reader(file.read_text().splitlines())] for file in files]


def test_success_and_precision_equal_got10ks(tmp_path, score):
    pytest.importorskip("got10k")
    from got10k.experiments import ExperimentOTB

    oracle = object.__new__(ExperimentOTB)  # Its constructor downloads the dataset.
    oracle.nbins_iou, oracle.nbins_ce = 21, 51
    random, curves = np.random.default_rng(3), []
    (tmp_path / "theirs").mkdir()
    for name, frames, whole in (("short", 40, False), ("long", 300, True)):
        truth = random.uniform((0, 0, 20, 20), (5, 5, 60, 60), (frames, 4))
        boxes = truth + random.normal(0, 1, (frames, 4)).clip(-2, 2) * (15, 15, 8, 8)
        truth, boxes = (truth.round(), boxes.round()) if whole else (truth, boxes)  # Whole pixels give ties.
        write_sequence(tmp_path / "data" / name, [np.zeros((9, 9), np.uint8)] * frames, truth)
        write_truth(tmp_path / "theirs" / f"{name}.txt", boxes)
        boxes[0] = truth[0]
        curves.append(oracle._calc_curves(*oracle._calc_metrics(boxes, truth)))
    success, precision = (np.mean(curve, 0) for curve in zip(*curves, strict=True))
    ours = score(tmp_path / "data", "--boxes", tmp_path / "theirs")["trackers"]["theirs"]
    np.testing.assert_allclose(ours["success_curve"], success, atol=1e-12)
    np.testing.assert_allclose(ours["precision_curve"], precision, atol=1e-12)
    assert (ours["auc"], ours["precision"]) == pytest.approx((success.mean(), precision[20]), abs=1e-12)


def test_a_folder_and_both_bags_give_identical_boxes_with_any_number_of_jobs(three_forms, tmp_path, score):
    for jobs in (1, 2):
        scores = score(three_forms, "--save-boxes", tmp_path / str(jobs), running=("--jobs", jobs))
        assert scores["trackers"][DEFAULT_TRACKER]["auc"] > 0.7
    alone = boxes_by_form(tmp_path / "1")
    assert len(alone[0]) == 13
    assert alone == [alone[0]] * 3 == boxes_by_form(tmp_path / "2")


def test_a_dask_cluster_gives_the_same_boxes(three_forms, tmp_path, score):
    distributed = pytest.importorskip("distributed")
    words = (three_forms, "--tracker", "kcf,kcf:watch=false", "--save-boxes")
    score(*words, tmp_path / "here")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=4, **options) as cluster:
        score(*words, tmp_path / "there", running=("--scheduler", cluster.scheduler_address))
        assert cluster.scheduler.n_tasks == 6
    assert boxes_by_form(tmp_path / "there") == boxes_by_form(tmp_path / "here") != []


def test_a_gap_in_the_stamps_gives_eval_and_track_the_same_states(tmp_path, score):
    images = [*scene()[0][:6], *(np.roll(image, 150, axis=1) for image in scene()[0][6:])]
    stamps = [stamp_of(frame + 60 * (frame >= 6)) for frame in range(12)]
    bag = write_bag(
        tmp_path / "run", [(IMAGE_TOPIC, image_message(*pair)) for pair in zip(images, stamps, strict=True)]
    )
    (tmp_path / "run.txt").write_text(f"{BOX}\n" * 12)
    score(bag, "--save-boxes", tmp_path)
    assert run("track", bag, "--box", BOX, "--out", tmp_path / "tracked.csv") == 0
    scored, tracked = (
        [
            (row["state"], round(float(row["confidence"]), 3))
            for row in csv.DictReader((tmp_path / name).read_text().splitlines())
        ]
        for name in (f"{DEFAULT_TRACKER}/run.csv", "tracked.csv")
    )
    assert len(scored) == 12
    assert scored == tracked


def test_saved_boxes_score_as_the_run_that_saved_them(three_forms, tmp_path, score):
    ran = score(three_forms, "--tracker", "kcf", "--save-boxes", tmp_path)["trackers"]["kcf"]
    saved = score(three_forms, "--boxes", f"again={tmp_path / 'kcf'}")["trackers"]["again"]
    assert (saved["success_curve"], saved["f_score"]) == (ran["success_curve"], ran["f_score"])


def test_broken_sequences_are_named_and_the_rest_are_scored(tmp_path, score, capsys):
    data = tmp_path / "data"
    write_sequence(data / "good")
    (write_sequence(data / "typo") / "groundtruth_rect.txt").write_text("1,2,30,40\n1,2,3O,40\n")
    (data / "junk.mp4").write_text("not a video")
    cut_short(write_bag(data / "cut") / "cut.mcap")
    write_truth(data / "cut.txt")
    scores = score(data, "--tracker", "kcf", status=1)
    assert set(scores["trackers"]["kcf"]["sequences"]) == {"good", "cut"}
    assert set(scores["problems"]) == {"typo", "junk", "cut"}
    said = capsys.readouterr().err
    for remark in ("typo: .*line 2", "junk: .*not a video", "cut: .*cut short", "3 of 4 sequences"):
        assert re.search(remark, said)


def test_a_transport_stream_is_scored_and_truth_with_no_footage_is_named(tmp_path, score, capsys):
    write_stream(tmp_path / "run.ts")
    for name in ("run.txt", "gone.txt"):
        write_truth(tmp_path / name)
    (tmp_path / "notes.txt").write_text("sunny")
    assert score(tmp_path, "--tracker", "kcf")["trackers"]["kcf"]["sequences"]["run"]["auc"] > 0.7
    assert re.findall(r"(\w+\.txt) is left out", capsys.readouterr().err) == ["gone.txt"]


def test_saved_boxes_that_cover_only_some_frames_are_pointed_out(tmp_path, score):
    np.savetxt(tmp_path / "half.csv", np.c_[range(12), scene()[1]][::2], header="frame x y w h")
    scores = score(write_sequence(tmp_path / "run"), "--boxes", tmp_path / "half.csv")
    assert "half.csv has no row for 6 of 11 frames" in scores["notes"]["run"][0]


def test_the_vot_toolkits_results_are_found_and_read(tmp_path, score):
    (tmp_path / "theirs/baseline/run").mkdir(parents=True)
    result = write_truth(tmp_path / "theirs/baseline/run/run_001.txt", scene()[1][1:])
    result.write_text("1\n" + result.read_text())
    scores = score(write_sequence(tmp_path / "run"), "--boxes", tmp_path / "theirs")
    assert scores["trackers"]["theirs"]["mean_overlap"] == pytest.approx(1)


def test_a_run_that_scores_nothing_keeps_the_earlier_result(tmp_path, score):
    earlier = score(write_sequence(tmp_path / "run"), "--tracker", "kcf")
    write_truth(tmp_path / "run/groundtruth_rect.txt", scene()[1][:5])
    assert score(tmp_path / "run", "--tracker", "kcf", status=1) == earlier
    assert {path.name for path in tmp_path.iterdir()} == {"run", "scores.json"}


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_a_run_that_is_terminated_leaves_no_worker_and_no_draft(tmp_path, ending):
    for name in ("good", "stuck"):
        write_sequence(tmp_path / name, scene()[0][:2], scene()[1][:2])
    (pipe := tmp_path / "stuck/img/2.png").unlink()
    os.mkfifo(pipe)  # Holds its worker there.
    command = [sys.executable, "-m", "visual_tracker", "eval", tmp_path, "--jobs", "2", "--csv", tmp_path / "out.csv"]
    command = ["env", "--default-signal=HUP", *command]  # The tests may run under nohup.
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process, pipe.open("wb"):
        process.send_signal(ending)
        said = process.communicate(timeout=60)[1]  # Ends once the workers, which share the pipe, are gone too.
    assert (process.returncode, said) == (130, "visual-tracker: interrupted\n")
    assert sorted(os.listdir(tmp_path)) == ["good", "stuck"]


@pytest.mark.parametrize("name", ["groundtruth_rect.txt", "img/1.png", "occlusion.tag"])
def test_no_input_is_overwritten(tmp_path, capsys, name):
    (write_sequence(tmp_path / "run") / "occlusion.tag").write_text("0\n")
    before = (tmp_path / "run" / name).read_bytes()
    assert run("eval", tmp_path, "--tracker", "kcf", "--csv", tmp_path / "run" / name) == 1
    assert "is an input" in capsys.readouterr().err
    assert (tmp_path / "run" / name).read_bytes() == before


def test_the_report_is_one_page_with_pictures_of_losses_and_names_stay_text(tmp_path, score, capsys):
    name, label = "=1+1 <img src=x onerror=alert(1)> [bold]", "@<script>$x^$"
    write_sequence(tmp_path / "data" / name)
    write_truth(tmp_path / "astray.txt", np.add(scene()[1], (150, 0, 0, 0)))
    (tmp_path / "tags.csv").write_text(f'Sequence;Attributes\n"{name}";<b>dark\n')
    words = ("--boxes", f"{label}={tmp_path / 'astray.txt'}", "--tracker", "kcf", "--attributes", tmp_path / "tags.csv")
    scores = score(tmp_path / "data", *words, "--report", tmp_path / "report", "--csv", tmp_path / "scores.csv")
    assert list(scores["trackers"]) == ["kcf", label]
    assert list(scores["trackers"]["kcf"]["attributes"]) == ["<b>dark"]
    assert name in capsys.readouterr().out

    (page,) = (path.read_text() for path in (tmp_path / "report").iterdir())
    assert not re.search("<script|<img src=x|<b>dark|href=(?!.data:)", page)
    assert "=1+1 &lt;img" in page
    assert re.findall(r'src="([^;"]*)', page.replace("&lt;img src=", "")) == [
        *["data:image/svg+xml"] * 2,
        "data:image/jpeg",
    ]
    assert "Frame 1: claimed a wrong box" in page
    rows = list(csv.reader((tmp_path / "scores.csv").read_text().splitlines()))
    assert [row[:2] for row in rows] == [["tracker", "sequence"], ["kcf", f"'{name}"], [f"'{label}", f"'{name}"]]


def test_the_report_opens_with_its_verdict_and_offers_the_winners_parameter_file(tmp_path, score, capsys):
    (tmp_path / "robot.yaml").write_text("/**:\n  ros__parameters: {tracker: kcf, target_height: 2, kcf.cells: 20}")
    write_truth(tmp_path / "astray.txt", np.add(scene()[1], (150, 0, 0, 0)))
    words = ("--config", tmp_path / "robot.yaml", "--set", "window=2,3", "--boxes", tmp_path / "astray.txt")
    scores = score(write_sequence(tmp_path / "run"), *words, "--report", tmp_path)
    best, second, last = scores["trackers"]
    assert ({best, second}, last) == ({"kcf:window=2", "kcf:window=3"}, "astray")
    assert scores["verdict"]["tied"] == [second]

    page, said = (tmp_path / "index.html").read_text(), f"The data cannot tell {best} and {second} apart."
    assert said in capsys.readouterr().out
    assert page.index(said) < page.index("<table")
    assert re.search(rf"\d{{4}}-\d\d-\d\d .* visual-tracker {VERSION}.*cells=20", page, re.DOTALL)
    first_tables = page[: page.index("Success by sequence")]
    assert set(re.findall("<th>(.*?)<", first_tables)) - set(re.findall("<dt>(.*?)<", page)) == {"Tracker"}

    (tmp_path / "winner.yaml").write_bytes(base64.b64decode(re.search('text/yaml;base64,(.*?)"', page)[1]))
    parameters = yaml.safe_load((tmp_path / "winner.yaml").read_text())["/**"]["ros__parameters"]
    assert parameters == {"tracker": "kcf", "target_height": 2, "kcf": {"cells": 20, "window": float(best[-1])}}
    again = score(tmp_path / "run", "--config", tmp_path / "winner.yaml")
    assert again["trackers"]["kcf"]["auc"] == scores["trackers"][best]["auc"]


def test_multi_start_begins_with_the_one_pass_run(tmp_path, score):
    words = (write_sequence(tmp_path / "run"), "--tracker", "kcf")
    entry = score(*words, "--protocol", "multi-start")["trackers"]["kcf"]
    runs = [figures["auc"] for figures in entry["sequences"]["run"]["runs"].values()]
    assert (len(runs), runs[0]) == (4, score(*words)["trackers"]["kcf"]["auc"])
    assert entry["auc"] == pytest.approx(np.mean(runs))


def test_disturbances_catch_a_tracker_that_always_claims_its_box(tmp_path, score):
    images, boxes = scene()
    write_sequence(tmp_path / "still", [images[0]] * 130, [boxes[0]] * 130)
    words = ("--protocol", "disturbance", "--windows", "still:5", "--orientations", "both", "--events", "none,exit")
    scores = score(tmp_path / "still", "--tracker", "kcf:watch=false", *words, "--report", tmp_path)
    entry = scores["trackers"]["kcf:watch=false"]
    assert (entry["events"]["none"]["held"], entry["false_alarms"], entry["admitted"]) == (1, 0, 0)
    assert "Hidden frames admitted" in (tmp_path / "index.html").read_text()


def test_the_slow_traps_leave_the_figures_of_the_sudden_events_alone(tmp_path, score):
    images, boxes = scene()
    write_sequence(tmp_path / "run", (images + images[::-1]) * 6, [*boxes, *boxes[::-1]] * 6)
    words = (tmp_path / "run", "--tracker", "kcf:watch=false", "--protocol", "disturbance", "--orientations", "plain")
    (sudden,) = score(*words, "--events", "occlusion")["trackers"].values()
    (both,) = score(*words, "--events", "occlusion,slow_cover,absence", "--report", tmp_path)["trackers"].values()
    assert (both["held"], both["admitted"]) == (sudden["held"], sudden["admitted"])
    assert (both["cover_admitted"], both["absence_astray"]) == (0, 1)
    assert "Absence: astray" in (tmp_path / "index.html").read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--tracker", "kfc"], "did you mean 'kcf'"),
        (["--starts", "3"], "--starts goes with --protocol multi-start"),
        (["--protocol", "disturbance"], "needs 125 frames; this one has 12"),
        (["--protocol", "disturbance", "--events", "ocluson"], "did you mean 'occlusion'"),
        (["--truth", "absent.txt"], "absent.txt"),
        (["--boxes", "~absent.csv"], "~absent.csv does not exist"),
    ],
)
def test_a_bad_option_is_named(tmp_path, capsys, words, cause):
    assert run("eval", write_sequence(tmp_path / "run"), *words) == 1
    assert cause in capsys.readouterr().err


def test_a_result_that_is_taken_for_the_truth_is_pointed_out(tmp_path, score):
    folder = write_folder(tmp_path / "run")
    assert run("track", folder, "--box", BOX, "--tracker", "kcf", "--out", tmp_path / "run.csv") == 0
    assert "looks like a tracker's result" in score(folder, "--tracker", "kcf")["notes"]["run"][0]


@pytest.mark.parametrize("option", ["--jobs", "--starts"])
def test_an_absurd_number_of_jobs_or_starts_is_refused(tmp_path, capsys, option):
    with pytest.raises(SystemExit):
        run("eval", tmp_path, option, 10**9)
    assert "whole number from 1 to" in capsys.readouterr().err


def test_bench_refuses_to_generate_an_absurd_number_of_frames(capsys):
    assert run("bench", "--frames", 10**9) == 1
    assert "--frames is at most" in capsys.readouterr().err


def test_bench_times_trackers_beside_the_baselines_with_and_without_the_target(tmp_path, capsys):
    assert run("bench", "--tracker", "kcf", "--sizes", "200x150", "--frames", 2, "--json", tmp_path / "times.json") == 0
    trackers, printed = json.loads((tmp_path / "times.json").read_text())["trackers"], capsys.readouterr()
    assert "left out opencv_nano" in printed.err
    assert "left out onnx_nano" in printed.err
    assert "opencv_csrt" in trackers or "left out opencv_csrt" in printed.err
    assert list(trackers["kcf"]["cases"]) == ["200x150, small target", "200x150, large target"]
    for case in trackers["kcf"]["cases"].values():
        assert case["tracking"]["right"] == 1
        assert all(0 < case[phase]["mean_ms"] <= case[phase]["p99_ms"] for phase in ("tracking", "lost"))


@pytest.mark.parametrize("words", [[], ["track"], ["label"], ["eval"], ["bench"]])
def test_help_loads_no_heavy_library(words):
    command = [sys.executable, "-X", "importtime", "-m", "visual_tracker", *words, "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("usage: visual-tracker")
    assert not re.search(r"\| +(numpy|cv2|rich|yaml|matplotlib)$", done.stderr, re.MULTILINE)
