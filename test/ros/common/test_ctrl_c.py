"""How long it takes is a benchmark's to measure. The tracker node's case is among its own tests."""

import os
import signal
from pathlib import Path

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


@pytest.mark.parametrize("library", ["_multiarray_umath", "cv2", "_rclpy"])
def test_ctrl_c_is_not_lost_while_the_libraries_load(graph, library):
    node = graph.start("camera_node")
    graph.wait_until(lambda: library in Path(f"/proc/{node.pid}/maps").read_text(), f"{library} to load")
    assert node.interrupt() == 0
    assert "Traceback" not in node.log
