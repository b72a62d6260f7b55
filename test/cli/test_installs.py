"""Every command, as each kind of install starts it, from outside the clone."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.recordings import BOX, write_sequence
from visual_tracker.media.bags.reader import Bag

ROOT = Path(__file__).parents[2]


def colcon_install(_):
    for prefix in map(Path, os.environ.get("AMENT_PREFIX_PATH", "").split(":")):
        if (prefix / "share/visual_tracker/package.xml").exists():
            return prefix, os.environ
    return pytest.skip("needs a colcon build: run the tests through scripts/with-ros")


def pip_install(folder):
    if sys.prefix == sys.base_prefix:
        pytest.skip("a system's pip and setuptools may be absent or too old: run the tests in a virtual environment")
    source = folder / "source"  # pip would leave its build folders in the clone.
    shutil.copytree(ROOT / "visual_tracker", source / "visual_tracker", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("package.xml", "pyproject.toml", "setup.py"):
        shutil.copy(ROOT / name, source)
    environment = os.environ | {"PYTHONPATH": str(folder / "site")}
    options = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile", "--target", folder / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *options, source], env=environment, check=True)
    return folder / "site", environment


@pytest.fixture(scope="module", params=[colcon_install, pip_install])
def install(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("install"))


@pytest.fixture
def command(install, tmp_path):
    def command(*words):
        prefix, environment = install
        words = [prefix / "bin/visual-tracker", *words]
        done = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return command


def test_eval_scores_with_two_jobs_and_writes_its_report(command, tmp_path):
    for name in ("first", "second"):
        write_sequence(tmp_path / "data" / name)
    command("eval", "data", "--tracker", "kcf", "--jobs", "2", "--json", "scores.json", "--report", "report")
    assert json.loads((tmp_path / "scores.json").read_text())["trackers"]["kcf"]["auc"] > 0.7
    assert "<h3>second</h3>" in (tmp_path / "report/index.html").read_text()


def test_track_writes_a_bag_of_the_packages_own_messages(command, tmp_path):
    pytest.importorskip("rosbags")
    command("track", write_sequence(tmp_path / "run") / "img", "--box", BOX, "--bag", "results")
    with Bag(tmp_path / "results") as bag:
        assert bag.topics["/tracker/targets"].message_count == 12


def test_label_saves_a_dragged_box(command, tmp_path, screen, install, monkeypatch):
    monkeypatch.setitem(install[1], "DISPLAY", screen.environment["DISPLAY"])
    with ThreadPoolExecutor() as background:
        ended = background.submit(command, "label", write_sequence(tmp_path / "run") / "img", "--out", "labels.csv")
        screen.point_at("Label.*frame")
        screen.drag(70, 150, 148, 222)
        screen.xdotool("key q")
        ended.result()
    assert (tmp_path / "labels.csv").read_text().splitlines()[1] == "0,0.000000000,35.0,75.0,39.0,36.0"


def test_bench_times_a_tracker(command):
    assert "kcf" in command("bench", "--tracker", "kcf", "--no-baselines", "--sizes", "99x99", "--frames", "2")


def test_the_version_is_the_packages(command):
    assert command("--version") == f"visual-tracker {ElementTree.parse(ROOT / 'package.xml').findtext('version')}\n"
