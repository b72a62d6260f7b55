import re
import sys
from pathlib import Path

from support.hooks import LOCKSTEP, running_first
from visual_tracker.media import demo
from visual_tracker.media.sources.opening import open_source
from visual_tracker.ros.common.large_frames import profile_environment

COMMAND = [sys.executable, "-m", "visual_tracker.ros.demo"]


def test_the_demo_prints_state_changes_saves_a_video_and_ends(graph, tmp_path):
    run = graph.run(COMMAND, running_first(LOCKSTEP, tmp_path))
    assert run.wait(300) == 0
    changes = re.findall(r"^ *[\d.]+ s  (.*)$", run.log, re.MULTILINE)
    assert changes[0] == changes[-1] == "TRACKING"
    assert any(re.match("LOST .*occlusion", change) for change in changes)
    with open_source(tmp_path / "demo.mp4") as video:
        assert video.frame_count == demo.FRAME_COUNT


def test_an_interrupted_demo_ends_its_nodes_and_keeps_the_earlier_video(graph, tmp_path):
    (tmp_path / "demo.mp4").write_text("earlier")
    run = graph.run(COMMAND)
    graph.wait_for_log(run, "TRACKING")
    nodes = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
    for name, profile in profile_environment(say=print).items():
        assert all(f"{name}={profile}" in Path("/proc", node, "environ").read_text() for node in nodes)
    assert run.interrupt() == 130
    assert [Path("/proc", node).exists() for node in nodes] == [False, False]
    assert (tmp_path / "demo.mp4").read_text() == "earlier"


def test_the_following_demo_films_the_camera_beside_a_view_from_above(graph, tmp_path):
    run = graph.run([sys.executable, Path(__file__).parents[2] / "scripts/follow_demo.py"])
    assert run.wait(300) == 0
    assert 2.2 < float(re.search(r"ended at ([\d.]+) m", run.log)[1]) < 2.8
    with open_source(tmp_path / "follow.mp4") as video:
        assert next(iter(video)).image.shape == (360, 960, 3)
