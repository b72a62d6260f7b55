"""How long it takes is a benchmark's to measure. The tracker node's case is among its own tests."""

import os
import signal

import pytest
from sensor_msgs.msg import Image


@pytest.mark.parametrize("executable", ["camera_node", "follow_node", "select_target", "detection_bridge"])
def test_ctrl_c_ends_a_node_quietly_even_if_pressed_twice(graph, request, executable):
    if executable == "detection_bridge":
        pytest.importorskip("vision_msgs", reason="needs the vision_msgs package")
    frames = graph.record(Image, "image")
    node = graph.start(executable, environment=request.getfixturevalue("screen") if "select" in executable else None)
    graph.wait_for_log(node, "Settings:")
    graph.wait_until(lambda: frames or executable != "camera_node", "the camera to play")
    os.kill(node.pid, signal.SIGINT)
    assert node.interrupt() == 0
    assert "Traceback" not in node.log
