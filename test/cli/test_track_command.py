import csv
import fcntl
import io
import math
import os
import re
import resource
import signal
import subprocess
import sys
import termios

import cv2
import numpy as np
import pytest

from support.photo_stage import START, noisy, render, zoomed
from support.recordings import (
    BOX,
    FOCAL_LENGTH,
    camera_info,
    cut_short,
    image_message,
    image_messages,
    run,
    scene,
    stamp_of,
    write_bag,
    write_folder,
    write_video,
)
from visual_tracker.cli.track.overlay import TRACKER_COLOURS
from visual_tracker.media.bags.reader import Bag
from visual_tracker.media.drawing import STATE_COLOURS
from visual_tracker.media.sources.opening import open_source
from visual_tracker.trackers import create_tracker
from visual_tracker.vision.boxes import overlap

KCF = ("--box", BOX, "--tracker", "kcf")
COMMAND = [sys.executable, "-m", "visual_tracker", "track"]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def numbers(rows, *columns):
    return np.array([[float(row[column]) for column in columns or ("x", "y", "width", "height")] for row in rows])


def test_the_csv_the_video_and_the_bag_hold_every_frame(tmp_path):
    out, video, bag = (tmp_path / name for name in ("boxes.csv", "out.mp4", "results"))
    assert run("track", write_bag(tmp_path / "run"), *KCF, "--out", out, "--video", video, "--bag", bag) == 0
    assert out.read_text().startswith("frame,stamp,x,y,width,height,state,confidence,")
    rows = rows_of(out.read_text())
    assert [(int(row["frame"]), int(row["stamp"].replace(".", ""))) for row in rows] == [
        (frame, stamp_of(frame)) for frame in range(12)
    ]
    assert overlap(numbers(rows), scene()[1]).min() > 0.6

    for frame, row, (x, y, width, height) in zip(open_source(video), rows, numbers(rows), strict=True):
        edge = frame.image[round(y + height), round(x + width / 2)].astype(int)
        assert np.abs(edge - STATE_COLOURS[row["state"]]).max() < 90

    with Bag(bag) as results:
        arrays = [entry.message for entry in results.messages(["/tracker/targets"])]
        assert results.topics["/tracker/interference"].message_count == 12
    assert {(array.header.frame_id, array.image_width, array.primary_id) for array in arrays} == {
        ("camera_optical", 320, 1)
    }
    np.testing.assert_allclose(numbers([vars(array.targets[0]) for array in arrays]), numbers(rows), atol=1e-3)


@pytest.mark.parametrize("name", ["take #2", "why?", "a%20b", "run #1/results"])
def test_a_bag_is_written_under_any_name(tmp_path, name):
    pytest.importorskip("rosbags")
    assert run("track", write_folder(tmp_path / "run", scene()[0][:2]), *KCF, "--bag", tmp_path / "out" / name) == 0
    assert os.listdir(tmp_path / "out") == [name.partition("/")[0]]
    with Bag(tmp_path / "out" / name) as bag:
        assert len(list(bag.messages(["/tracker/targets"]))) == 2


def test_an_mp4_has_a_codec_that_browsers_play(tmp_path):
    assert run("track", write_folder(tmp_path / "run", scene()[0][:2]), *KCF, "--video", tmp_path / "out.mp4") == 0
    assert re.search(b"stsd.{12}(avc1|vp09)", (tmp_path / "out.mp4").read_bytes(), re.DOTALL)


def test_several_trackers_share_a_video_each_in_its_colour(tmp_path):
    words = ("--tracker", "kcf,fusion", "--frames", 3, "--video", tmp_path / "out.avi")
    assert run("track", write_folder(tmp_path / "run"), "--box", BOX, *words) == 0
    *_, last = open_source(tmp_path / "out.avi")
    for colour in TRACKER_COLOURS[:2]:
        assert (np.abs(last.image[:60].astype(int) - colour).max(2) < 40).sum() > 500


@pytest.mark.parametrize("name", ["results.mcap", "take #2.MCAP"])
def test_an_mcap_is_one_indexed_file_with_its_definitions_and_the_overlay(tmp_path, name):
    reader = pytest.importorskip("mcap.reader")
    for _ in range(2):  # It replaces an earlier one, as a CSV does.
        assert run("track", write_bag(tmp_path / f"run{_}"), *KCF, "--bag", tmp_path / "out" / name) == 0
    assert os.listdir(tmp_path / "out") == [name]
    with (tmp_path / "out" / name).open("rb") as file:
        summary = reader.make_reader(file).get_summary()
    assert {schema.encoding for schema in summary.schemas.values() if schema.data} == {"ros2msg"}
    assert list(summary.statistics.channel_message_counts.values()) == [12] * 3
    with open_source(tmp_path / "out" / name, "/tracker/overlay/compressed") as overlay:
        frames = list(overlay)
    assert [frame.stamp_ns for frame in frames] == list(map(stamp_of, range(12)))
    assert np.abs(frames[0].image[75 + 36, 55].astype(int) - STATE_COLOURS["TRACKING"]).max() < 90


def test_a_later_start_keeps_the_frame_numbers_and_an_early_camera_info(tmp_path, capsys):
    bag = write_bag(tmp_path / "run", [camera_info(0), *image_messages()])
    box = ",".join(map(str, scene()[1][8]))
    assert run("track", bag, "--tracker", "kcf", "--box", box, "--start", 8, "--frames", 3) == 0
    rows = rows_of(capsys.readouterr().out)
    assert [int(row["frame"]) for row in rows] == [8, 9, 10]
    assert overlap(numbers(rows), scene()[1][8:11]).min() > 0.7
    assert np.isfinite(numbers(rows, "yaw")).all()


def test_the_box_can_be_dragged_on_the_first_frame(tmp_path, screen):
    command = [*COMMAND, write_folder(tmp_path / "run"), "--tracker", "kcf", "--select", "--start", "8"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | screen.environment) as process:
        screen.point_at("Select")
        x, y, width, height = 2 * scene()[1][8]
        screen.drag(x, y, x + width, y + height)
        rows = rows_of(process.communicate(timeout=120)[0])
    assert overlap(numbers(rows), scene()[1][8:]).min() > 0.7


def test_a_folder_both_bags_and_the_library_give_the_same_boxes(tmp_path, capsys):
    boxes = []
    for source in (
        write_folder(tmp_path / "a"),
        write_bag(tmp_path / "b"),
        write_bag(tmp_path / "c", storage="sqlite3"),
    ):
        assert run("track", source, "--box", BOX) == 0
        boxes.append(numbers(rows_of(capsys.readouterr().out)).tolist())
    assert boxes[0] == boxes[1] == boxes[2]
    tracker, (first, *rest) = create_tracker(), scene()[0]
    np.testing.assert_allclose(boxes[0], [tracker.init(first, BOX), *(tracker.update(i).box for i in rest)], atol=1e-3)


def test_the_nodes_yaml_gives_the_box_and_the_targets_height(tmp_path, capsys):
    bag = write_bag(tmp_path / "run", [camera_info(0), *image_messages()])
    config = tmp_path / "robot.yaml"
    config.write_text("/**:\n  ros__parameters: {initial_box: [35, 75, 39, 36], target_height: 0.36}")
    assert run("track", bag, "--config", config, "--frames", 1) == 0
    np.testing.assert_allclose(numbers(rows_of(capsys.readouterr().out), "x", "position_z"), [[35, 3]], rtol=1e-5)


@pytest.mark.parametrize("depth_first", [True, False])
def test_bearing_and_range_come_from_the_bags_camera_info_and_depth_of_the_same_stamp(tmp_path, capsys, depth_first):
    images, others = image_messages(), []
    for frame in range(6):  # Then the depth camera dies.
        depth = image_message(np.full((120, 160), 2000 + 100 * frame, np.uint16), stamp_of(frame), "16UC1")
        others += [camera_info(frame), ("/depth", depth)]
    bag = write_bag(tmp_path / "run", others + images if depth_first else images + others)
    assert run("track", bag, *KCF, "--depth", "/depth") == 0
    printed = capsys.readouterr()
    rows = rows_of(printed.out)
    for frame, (x, y, width, height, yaw, distance) in enumerate(
        numbers(rows[:6], "x", "y", "width", "height", "yaw", "range")
    ):
        right, down = (x + width / 2 - 160) / FOCAL_LENGTH, (y + height / 2 - 120) / FOCAL_LENGTH
        assert yaw == pytest.approx(-math.atan(right), abs=1e-4)
        assert distance == pytest.approx((2 + frame / 10) * math.hypot(right, down, 1), rel=1e-4)
    assert np.isnan(numbers(rows[9:], "range")).all()
    assert "depth is stale" in printed.err


@pytest.mark.parametrize("kind", ["video", "bag"])
def test_a_cut_recording_gives_the_results_so_far_beside_an_earlier_whole_result(tmp_path, capsys, kind):
    source = write_video(tmp_path / "run.avi") if kind == "video" else write_bag(tmp_path / "run") / "run.mcap"
    assert run("track", source, *KCF, "--out", tmp_path / "boxes.csv") == 0
    whole = (tmp_path / "boxes.csv").read_text()
    cut_short(source)
    assert run("track", source, *KCF, "--out", tmp_path / "boxes.csv") == 1
    assert "cut short" in capsys.readouterr().err
    assert (tmp_path / "boxes.csv").read_text() == whole
    partial = (tmp_path / "boxes.partial.csv").read_text().splitlines()
    assert 5 < len(partial) < 12
    assert partial[:5] == whole.splitlines()[:5]


def test_an_unreadable_frame_is_skipped_and_the_status_says_so(tmp_path, capsys):
    (write_folder(tmp_path / "run") / "4.png").write_text("damaged")
    assert run("track", tmp_path / "run", *KCF) == 1
    printed = capsys.readouterr()
    assert [int(row["frame"]) for row in rows_of(printed.out)] == [0, 1, 2, *range(4, 12)]
    assert "4.png is unreadable" in printed.err


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
@pytest.mark.parametrize("option", ["--out", "--video"])
def test_the_input_is_not_overwritten_under_any_name(tmp_path, capsys, option, link):
    video = output = write_video(tmp_path / "run.mp4")
    before = video.read_bytes()
    if link:
        link(video, output := tmp_path / "other.mp4")
    assert run("track", video, *KCF, option, output) == 1
    assert "is an input" in capsys.readouterr().err
    assert video.read_bytes() == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "--box X,Y,WIDTH,HEIGHT"),
        ([*KCF, "--start", "2"], "has 2 frames, so no frame 2"),
        (["--start", "1"], "--select or --box"),
        ([*KCF, "--tracker", "fusion"], "several trackers go with --video alone"),
        (["--box", "1,2,3"], "a box is four numbers"),
        (["--box", "-90,0,20,20"], "inside the 320x240 image"),
        ([*KCF, "--set", "wach=1"], "did you mean 'watch'"),
        ([*KCF, "--topic", "/image"], "is not a bag"),
        ([*KCF, "--target-height", "1.7"], "need a bag with CameraInfo"),
        ([*KCF, "--target-height", "tall"], "target_height must be a number"),
        ([*KCF, "--video", "out.gif"], "must end in .mp4"),
        ([*KCF, "--video", "boxes.csv"], "named for two results"),
        ([*KCF, "--bag", "run"], "is an input|exists already"),
    ],
)
def test_a_bad_option_is_named_and_leaves_the_earlier_result(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    write_folder(tmp_path / "run", scene()[0][:2])
    (tmp_path / "boxes.csv").write_text("earlier")
    assert run("track", "run", "--out", "boxes.csv", *words) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert any(part in line for part in cause.split("|"))
    assert sorted(os.listdir()) == ["boxes.csv", "run"]
    assert (tmp_path / "boxes.csv").read_text() == "earlier"


def test_a_freeze_is_named_and_its_frames_are_lost(tmp_path, capsys):
    images = [noisy(render(START), min(index, 9)) for index in range(25)]
    assert run("track", write_folder(tmp_path / "run", images), "--box", ",".join(map(str, START))) == 0
    rows, said = capsys.readouterr()
    assert ("TRACKING" in rows.splitlines()[10], "LOST" in rows.splitlines()[-1], "frozen" in said) == (True,) * 3


def test_range_stays_right_through_a_zoom_in_a_bag(tmp_path, capsys):
    entries, zooms = [], (1, 1.4, 2, 2, 1.2)
    for index, (zoom, image) in enumerate(zip(zooms, image_messages([zoomed(zoom)[0] for zoom in zooms]), strict=True)):
        info = camera_info(index)
        info[1].k[[0, 4]] *= zoom
        entries += [info, image]
    box = ",".join(map(str, zoomed(1)[1]))
    assert run("track", write_bag(tmp_path / "run", entries), "--box", box, "--target-height", 1) == 0
    ranges = [float(row["range"]) for row in csv.DictReader(capsys.readouterr().out.splitlines())]
    assert ranges == pytest.approx(ranges[:1] * len(zooms), rel=0.08)


def test_a_name_that_starts_with_a_tilde_need_not_be_a_users(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_folder(tmp_path / "~run", scene()[0][:2])
    assert run("track", "~run", *KCF) == 0


@pytest.mark.parametrize("name", ["out.avi", "out.mkv", "out.mp4"])
def test_a_full_disk_leaves_the_earlier_results(tmp_path, name):
    source, out, video = write_folder(tmp_path / "run"), tmp_path / "boxes.csv", tmp_path / name
    out.write_text("earlier")
    video.write_text("earlier")
    done = subprocess.run(
        [*COMMAND, source, *KCF, "--out", out, "--video", video],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (15_000, 15_000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, out.read_text(), video.read_text()) == (1, "earlier", "earlier")
    assert "is the disk full" in done.stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGHUP])
def test_a_terminal_shows_progress_and_ctrl_c_or_closing_it_keeps_the_results_so_far(tmp_path, ending):
    folder = write_folder(tmp_path / "run", scene()[0][:3])
    os.mkfifo(folder / "4.png")  # Holds the run there.
    screen, terminal = os.openpty()
    command = [*COMMAND, folder, *KCF, "--out", tmp_path / "boxes.csv"]

    def take_terminal():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        os.setsid()
        fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)

    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stderr=terminal, env=environment, preexec_fn=take_terminal) as process:
        os.close(terminal)
        with open(screen, "r+b", buffering=0) as window:
            shown = b""
            while b"75%" not in shown:
                shown += window.read(4096)
            window.close() if ending == signal.SIGHUP else window.write(b"\x03")
            assert process.wait(60) == 130
    assert b"Frame 2" in shown
    assert len(rows_of((tmp_path / "boxes.csv").read_text())) == 3


def test_under_nohup_a_hangup_changes_nothing(tmp_path):
    folder = write_folder(tmp_path / "run", scene()[0][:2])
    os.mkfifo(folder / "3.png")
    with subprocess.Popen(["nohup", *COMMAND, folder, *KCF], stdout=subprocess.PIPE, text=True) as process:
        with (folder / "3.png").open("wb") as last_frame:
            process.send_signal(signal.SIGHUP)
            last_frame.write((folder / "2.png").read_bytes())
        assert (len(rows_of(process.stdout.read())), process.wait(60)) == (3, 0)


def test_target_looks_for_a_saved_target_or_a_picture_and_names_a_bad_file(tmp_path, capsys):
    tracker, moved = create_tracker(), START.moved(140, -30)
    tracker.init(render(START), START)
    tracker.save(tmp_path / "cup.target")
    x, y, width, height = map(round, START)
    cv2.imwrite(str(tmp_path / "cup.jpg"), render(START)[y : y + height, x : x + width])
    folder = write_folder(tmp_path / "run", [noisy(render(moved if n > 3 else None), n) for n in range(30)])
    for name in ("cup.target", "cup.jpg"):
        assert run("track", folder, "--target", tmp_path / name) == 0
        rows = rows_of(capsys.readouterr().out)
        assert {row["state"] for row in rows[:4]} == {"LOST"}
        assert rows[-1]["state"] == "TRACKING"
        assert overlap(numbers(rows)[-1], moved) > 0.6
    cut_short(tmp_path / "cup.target")
    assert run("track", folder, "--target", tmp_path / "cup.target") == 1
    assert "cut short" in capsys.readouterr().err
