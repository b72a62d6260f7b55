"""How long it takes is a benchmark's to measure. The tracker node's case is among its own tests."""

import os
import signal
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist
from rcl_interfaces.srv import ListParameters
from sensor_msgs.msg import Image
from visual_tracker.msg import TargetBox, TargetBoxArray

from support.harness import EXECUTABLES


@pytest.mark.parametrize("executable", ["camera_node", "follow_node", "select_target", "detection_bridge"])
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGHUP])
def test_a_node_ends_quietly_even_if_ctrl_c_follows(graph, request, executable, ending):
    frames = graph.record(Image, "image")
    environment = request.getfixturevalue("screen").environment if "select" in executable else None
    node = graph.start(executable, environment=environment)
    graph.wait_for_log(node, "Settings:")
    graph.wait_until(lambda: frames or executable != "camera_node", "the camera to play")
    os.kill(node.pid, ending)
    assert node.interrupt() == 0
    assert "Traceback" not in node.log


@pytest.mark.parametrize("library", ["_multiarray_umath", "cv2", "_rclpy"])
def test_ctrl_c_is_not_lost_while_the_libraries_load(graph, library):
    node = graph.start("camera_node")
    graph.wait_until(lambda: library in Path(f"/proc/{node.pid}/maps").read_text(), f"{library} to load")
    assert node.interrupt() == 0
    assert "Traceback" not in node.log


def test_a_node_under_nohup_outlives_its_terminal(graph):
    node = graph.run(["nohup", EXECUTABLES / "follow_node", "--ros-args", "-r", f"__ns:={graph.namespace}"])
    graph.wait_for_log(node, "Settings:")
    os.kill(node.pid, signal.SIGHUP)
    for _ in range(2):
        assert graph.call(ListParameters, "follow/list_parameters").result.names


def test_closing_the_terminal_makes_stop_the_last_word(graph):
    commands = graph.record(Twist, "cmd_vel")
    node = graph.start("follow_node", {"timeout": 10, "max_age": 1e10})
    publisher = graph.publisher(TargetBoxArray, "targets")
    target = TargetBox(id=1, state=TargetBox.TRACKING, confidence=1.0, range=9.0)
    graph.node.create_timer(0.05, lambda: publisher.publish(TargetBoxArray(primary_id=1, targets=[target])))
    graph.wait_until(lambda: commands and commands[-1].linear.x, "the robot to drive")
    os.kill(node.pid, signal.SIGHUP)
    assert node.wait(60) == 0
    graph.wait_until(lambda: commands[-1] == Twist(), "a stop")
