import re
import shutil

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: run the tests through scripts/with-ros")

from support.harness import Graph, private_domain


@pytest.fixture(scope="session")
def ros_context():
    with private_domain() as context:
        yield context


@pytest.fixture
def graph(ros_context, tmp_path):
    """A probe node in a namespace of its own, which starts the installed nodes there."""
    with Graph(ros_context, tmp_path) as graph:
        yield graph


@pytest.fixture
def screen(graph):
    """The environment for a virtual screen of 800x600 pixels."""
    pytest.importorskip("tkinter", reason="needs python3-tk")
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    server = graph.run(["Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"])
    number = graph.wait_until(lambda: re.search(r"^(\d+)\n", server.log, re.MULTILINE), "Xvfb")[1]
    return {"DISPLAY": f":{number}"}
