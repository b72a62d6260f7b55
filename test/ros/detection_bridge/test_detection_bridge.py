import math
import os

import numpy as np
import pytest
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from vision_msgs.msg import Detection2DArray
from visual_tracker.msg import TargetBoxArray
from visual_tracker.srv import RemoveTarget, SetTarget

from support.detector import detections_message
from visual_tracker.media.demo import FIRST_BOX, DemoScene
from visual_tracker.ros.common.image_messages import raw_message
from visual_tracker.ros.common.selection_settings import BridgeSettings
from visual_tracker.ros.detection_bridge.detections import chosen_candidate
from visual_tracker.vision.boxes import Box

TOWER = Box(500.0, 200.0, 60.0, 100.0)
SEEN = [
    ("cup", 0.6, Box(200.0, 300.0, 50.0, 50.0)),
    ("cup", 0.8, FIRST_BOX),
    ("cup", 0.9, Box(math.nan, 0.0, 50.0, 50.0)),
    ("cup", 0.9, Box(1e300, 0.0, 50.0, 50.0)),
    ("cup", math.nan, TOWER),
    ("7", 0.95, TOWER),
]


class Scene:
    """A still camera, a best-effort detector and the tracker."""

    def __init__(self, graph):
        self.graph, self.picture = graph, DemoScene().render(0)
        self.results = graph.record(TargetBoxArray, "tracker/targets")
        self._camera = graph.publisher(Image, "image")
        self._detector = graph.publisher(Detection2DArray, "detections", qos_profile_sensor_data)
        self._header = Header()
        graph.node.create_timer(0.1, self._publish)
        self.tracker = graph.start("tracker_node")
        graph.wait_until(lambda: self.results, "the tracker")

    def wait_for_primary(self, target_id):
        self.graph.wait_until(lambda: self.results[-1].primary_id == target_id, f"target {target_id}")
        return next((Box(t.x, t.y, t.width, t.height) for t in self.results[-1].targets), None)

    def let_frames_pass(self, count=12):
        self.graph.wait_until(self._detector.get_subscription_count, "the bridge")
        count += len(self.results)
        self.graph.wait_until(lambda: len(self.results) > count, "more frames")

    def _publish(self):
        """The detections are those of the frame before, as a detector takes time."""
        self._detector.publish(detections_message(self._header, SEEN))
        self._header = Header(stamp=self.graph.node.get_clock().now().to_msg(), frame_id="camera")
        self._camera.publish(raw_message(self.picture, self._header))


def test_it_picks_the_best_of_a_class_once_mirrors_it_and_picks_anew_when_told(graph):
    scene, tracks = Scene(graph), graph.record(Detection2DArray, "detection_bridge/tracks")
    graph.start("detection_bridge", {"class_id": "cup"})
    assert scene.wait_for_primary(1) == pytest.approx(FIRST_BOX, abs=2)
    scene.let_frames_pass(3)
    (track,) = graph.wait_until(lambda: tracks and tracks[-1].detections, "a track")
    assert (track.id, track.results[0].hypothesis.class_id, track.header.frame_id) == ("1", "cup", "camera")
    centre = track.bbox.center.position
    assert Box.around(centre.x, centre.y, track.bbox.size_x, track.bbox.size_y) == pytest.approx(FIRST_BOX, abs=2)

    scene.picture = np.zeros_like(scene.picture)
    graph.wait_until(lambda: not tracks[-1].detections, "the lost target to leave the mirror")
    scene.let_frames_pass()
    assert scene.results[-1].primary_id == 1
    scene.picture = DemoScene().render(0)
    graph.call(RemoveTarget, "tracker/remove_target")
    scene.let_frames_pass()
    assert scene.results[-1].primary_id == 0

    class_id = Parameter("class_id", value=7).to_parameter_msg()
    assert graph.call(SetParameters, "detection_bridge/set_parameters", parameters=[class_id]).results[0].successful
    assert scene.wait_for_primary(2) == pytest.approx(TOWER, abs=2)


def test_it_leaves_a_chosen_target_alone_and_replaces_a_missing_one_only_if_anyone_will_do(graph):
    scene = Scene(graph)
    assert graph.call(SetTarget, "tracker/set_target", **TOWER._asdict()).success
    bridge = graph.start("detection_bridge", {"class_id": "cup", "reselect_after": 1})
    scene.let_frames_pass(20)
    assert scene.results[-1].primary_id == 1
    scene.picture = np.zeros_like(scene.picture)
    graph.wait_for_log(bridge, "Waiting for target 1 to come back")
    scene.let_frames_pass(15)
    assert scene.results[-1].primary_id == 1

    scene.tracker.kill()
    scene.picture = DemoScene().render(0)
    graph.start("tracker_node")
    graph.wait_for_log(bridge, "the tracker restarted")
    scene.let_frames_pass(15)
    assert scene.results[-1].primary_id == 0
    anyone = Parameter("anyone", value=True).to_parameter_msg()
    assert graph.call(SetParameters, "detection_bridge/set_parameters", parameters=[anyone]).results[0].successful
    assert scene.wait_for_primary(1) == pytest.approx(FIRST_BOX, abs=2)


def test_it_chooses_the_best_the_most_central_or_the_nearest():
    boxes = [Box(10, 10, 30, 60), Box(300, 200, 40, 80), Box(500, 100, 90, 300), Box(100, 100, 20, 40)]
    seen = [*zip("pppp", (0.9, 0.7, 0.6, 0.6), boxes, strict=True), ("p", 1.0, Box(900, 0, 500, 500))]
    message = detections_message(Header(), seen)

    def chosen(choose):
        return chosen_candidate(message, BridgeSettings(choose=choose), (640, 480)).box

    assert [chosen(choose) for choose in ("best", "central", "nearest")] == boxes[:3]
    for detection, metres in zip(message.detections, (5.0, 4.0, 3.0, 2.0), strict=False):
        detection.results[0].pose.pose.position.z = metres
    assert chosen("nearest") == boxes[3]


def test_without_vision_msgs_it_says_what_to_install(graph, tmp_path):
    (tmp_path / "vision_msgs.py").touch()  # hides the package
    bridge = graph.start("detection_bridge", environment={"PYTHONPATH": f"{tmp_path}:{os.environ['PYTHONPATH']}"})
    assert bridge.wait(60) == 1
    assert bridge.log.count("\n") == 1
    assert "apt install ros-$ROS_DISTRO-vision-msgs" in bridge.log
