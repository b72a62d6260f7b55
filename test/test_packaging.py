import ast
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[1]

ROSDEP_KEYS = {
    "PIL": "python3-pil",
    "cv2": "python3-opencv",
    "tkinter": "python3-tk",
    **{
        name: f"python3-{name}"
        for name in ("jinja2", "matplotlib", "numpy", "rich", "scipy", "skimage", "sklearn", "yaml")
    },
}
PIP_EXTRAS = {"dask", "distributed", "rosbags", "mcap", "lz4", "backports", "compression", "onnxruntime"}
"""For clusters, for bags with their codecs, and for networks. rosdep has these only through pip."""


def imported_libraries():
    names = set()
    for file in (*ROOT.glob("visual_tracker/**/*.py"), *ROOT.glob("launch/*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module)
    # Debian packages Tk apart from the rest of the standard library.
    return {name.partition(".")[0] for name in names} - (sys.stdlib_module_names - {"tkinter"}) - {"visual_tracker"}


def test_rosdep_keys_cover_every_import():
    manifest = ElementTree.parse(ROOT / "package.xml")
    declared = {entry.text for tag in ("depend", "exec_depend") for entry in manifest.iter(tag)}
    needed = {ROSDEP_KEYS.get(name, name) for name in imported_libraries() - PIP_EXTRAS}
    assert "rclpy" in needed
    assert needed - declared == set()


def test_the_nodes_start_without_the_pip_extras(tmp_path):
    pytest.importorskip("rclpy", reason="needs ROS 2: run the tests through scripts/with-ros")
    nodes = ", ".join(f"visual_tracker.ros.{name}.node" for name in ("camera_node", "follow_node", "tracker_node"))
    command = [sys.executable, "-c", f"import sys, {nodes}; print(*sys.modules)"]
    loaded = subprocess.check_output(command, cwd=tmp_path, text=True).split()
    assert not {"dask", "distributed", "onnxruntime", "rosbags"} & set(loaded)


def test_a_missing_compiler_gets_one_line_that_says_what_to_install(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    (tmp_path / "bin").mkdir()
    for tool in ("bash", "cat", "cksum", "cmake", "dirname", "flock", "make", "mkdir"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    run = subprocess.run(tmp_path / "scripts/demo", env={"PATH": str(tmp_path / "bin")}, capture_output=True, text=True)
    assert run.returncode == 1
    assert run.stderr.count("\n") == 1
    assert "sudo apt install cmake build-essential" in run.stderr
