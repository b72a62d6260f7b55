"""Drives the window with a real pointer, on a virtual screen."""

import cv2
import pytest
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from visual_tracker.msg import TargetBoxArray

from visual_tracker.media.demo import DemoScene
from visual_tracker.ros.common.image_messages import raw_message


def box_of(target):
    return target.x, target.y, target.width, target.height


@pytest.mark.parametrize(("frame_size", "zoom"), [((640, 480), 1), ((1600, 1200), 2.5)])
def test_dragging_chooses_adds_and_removes_targets(graph, screen, frame_size, zoom):
    xdotool, drag = screen.xdotool, screen.drag
    camera, results = graph.publisher(Image, "image"), graph.record(TargetBoxArray, "tracker/targets")
    picture = cv2.resize(DemoScene().render(0), frame_size)
    now = graph.node.get_clock().now
    graph.node.create_timer(0.2, lambda: camera.publish(raw_message(picture, Header(stamp=now().to_msg()))))
    graph.start("tracker_node")
    node = graph.start("select_target", environment=screen.environment)
    graph.wait_for_log(node, "Showing")
    screen.point_at("Select")

    drag(148, 222, 70, 150)
    graph.wait_until(lambda: results[-1].targets, "a target")
    assert box_of(results[-1].targets[0]) == pytest.approx([zoom * side for side in (70, 150, 78, 72)], abs=2 * zoom)

    drag(300, 300, 302, 301)
    drag(300, 300, 400, 400, before_release="key Escape")
    xdotool("keydown shift")
    drag(500, 200, 560, 300)
    xdotool("keyup shift")
    graph.wait_until(lambda: len(results[-1].targets) == 2, "a second target")
    assert (results[-1].primary_id, [target.id for target in results[-1].targets]) == (1, [1, 2])

    xdotool("key Delete")
    graph.wait_until(lambda: not results[-1].targets, "no targets")
    xdotool("key q")
    assert node.wait(30) == 0
    assert "Traceback" not in node.log


def test_without_a_screen_it_says_so(graph):
    pytest.importorskip("tkinter")
    node = graph.start("select_target", environment={"DISPLAY": ""})
    assert node.wait(60) == 1
    assert "run this on a computer with a screen" in node.log
