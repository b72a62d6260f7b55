"""Choosing, losing and placing targets through the tracker node."""

import array
import math

import cv2
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, PointStamped, PoseStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from visual_tracker.msg import TargetBox
from visualization_msgs.msg import Marker, MarkerArray

from support.camera_encodings import image_message
from support.photo_stage import SIZE, START, render, swaying
from support.tracker_rig import FOCAL_LENGTH, ON_START, PERIOD_NS, Rig, box_of, camera_info, header, is_on
from visual_tracker.media.decoding import stamp_ns
from visual_tracker.vision.boxes import Box

OTHER = Box(230.0, 160.0, 52.0, 52.0)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def test_targets_are_added_replaced_and_removed_on_request(graph):
    rig, image = Rig(graph, {"max_targets": 2}), render(START, OTHER)

    def ids():
        result = rig.show(image)
        return result.primary_id, [target.id for target in result.targets]

    assert ids() == (0, [])
    assert (rig.select(START).id, rig.select(OTHER, add=True).id) == (1, 2)
    assert "limit of 2 targets" in rig.select(OTHER, add=True).message
    assert all(map(is_on, rig.show(image).targets, [START, OTHER]))
    assert ids() == (1, [1, 2])
    assert rig.remove(1).success
    assert ids() == (0, [2])
    assert "no target 1" in rig.remove(1).message
    assert rig.select(START).id == 3
    assert ids() == (3, [3])
    assert rig.remove().success
    assert ids() == (0, [])


def test_awkward_boxes_are_tracked_or_refused_with_the_reason(graph):
    rig, image = Rig(graph, {"initial_box": "900,10,20,20"}), render(START)
    assert not rig.show(image).targets
    graph.wait_for_log(rig.node, "inside the 320x240 image")
    for box in [(80, 90, 2, 56), (80, 110, 3, 3), (60.3, 90.7, 47.5, 55.1), (-20, -20, 360, 280), START]:
        assert rig.select(box).success
        assert np.isfinite(box_of(rig.show(image).targets[0])).all()
    for box, reason in [((99, 99, -40, 40), "at least 2"), ((0, math.inf, 9, 9), "finite"), ((320, 0, 9, 9), "inside")]:
        response = rig.select(box)
        assert (response.success, response.id) == (False, 0)
        assert reason in response.message
    assert is_on(rig.show(image).targets[0], START)


def test_a_box_drawn_on_an_old_frame_catches_up(graph):
    rig = Rig(graph)
    stamps = [stamp_ns(rig.show(render(swaying(index)))) for index in range(70)]
    assert "the limit is 2 s" in rig.select(swaying(5), stamps[5]).message
    assert rig.select(swaying(25), stamps[25]).success
    targets = [rig.show(render(swaying(index))).targets[0] for index in range(70, 85)]
    assert targets[0].state == TargetBox.LOST
    assert is_on(targets[-1], swaying(84))


def test_two_clicks_choose_a_target(graph):
    rig, image = Rig(graph), render(START, OTHER)
    rqt = rig.connect(Point, "tracker/overlay_mouse_left")
    foxglove = rig.connect(PointStamped, "/foxglove/cursor/click")
    rig.show(image)
    rqt.publish(Point(x=START.x + START.width, y=START.y))
    rqt.publish(Point(x=START.x, y=START.y + START.height))
    assert is_on(graph.wait_until(lambda: rig.show(image).targets, "the first target")[0], START)

    assert rig.set("clicks", "always").successful
    elsewhere = header(rig.stamp_ns)
    elsewhere.frame_id = "another_camera"
    foxglove.publish(PointStamped(header=elsewhere, point=Point(x=5.0, y=5.0)))
    for offset in (0, OTHER.width):
        foxglove.publish(PointStamped(header=header(rig.stamp_ns), point=Point(x=OTHER.x + offset, y=OTHER.y + offset)))
    graph.wait_until(lambda: is_on(rig.show(image).targets[0], OTHER), "the second target")
    assert rig.results[-1].primary_id == 2


@pytest.mark.parametrize(
    ("parameters", "in_view", "logged", "primary_id"),
    [({}, START, "is being followed", 1), ({}, None, "opposite one", 2), ({"clicks": "never"}, None, "never", 1)],
    ids=["seen", "lost", "turned off"],
)
def test_stray_clicks_replace_only_a_target_that_is_lost(graph, parameters, in_view, logged, primary_id):
    rig, image = Rig(graph, ON_START | parameters), render(in_view, OTHER)
    foxglove = rig.connect(PointStamped, "/foxglove/cursor/click")
    for frame in [render(START, OTHER)] + [image] * 15:
        rig.show(frame)
    for offset in (0, OTHER.width):
        foxglove.publish(PointStamped(point=Point(x=OTHER.x + offset, y=OTHER.y + offset)))
    graph.await_delivery(foxglove)
    assert [rig.show(image) for _ in range(4)][-1].primary_id == primary_id
    assert logged in rig.node.log.partition("Listening")[2]


def test_a_target_that_leaves_by_any_edge_or_corner_is_lost_and_out_of_view(graph):
    rig, middle = Rig(graph), Box.around(SIZE[0] / 2, SIZE[1] / 2, START.width, START.height)
    for right, down in [(x, y) for x in (-6, 0, 6) for y in (-5, 0, 5) if x or y]:
        rig.show(render(middle))
        target_id = rig.select(middle).id
        targets = [rig.show(render(middle.moved(right * index, down * index))).targets[0] for index in range(42)]
        graph.wait_until(lambda: stamp_ns(rig.interference[-1]) == rig.stamp_ns)
        (status,) = rig.interference[-1].statuses
        assert (targets[-1].state, status.id, status.out_of_view) == (TargetBox.LOST, target_id, True), (right, down)
        assert any(target.truncated for target in targets)


def test_pose_and_markers_go_out_while_the_target_is_seen(graph):
    poses, markers = graph.record(PoseStamped, "tracker/pose"), graph.record(MarkerArray, "tracker/markers")
    graph.publisher(CameraInfo, "front/camera_info", LATCHED).publish(camera_info())
    rig = Rig(graph, ON_START | {"target_height": 1}, topic="front/image", remap={"image": "front/image"})
    graph.wait_until(lambda: rig.show(render(START)) and poses and markers, "a pose")

    ray = np.array([START.centre[0] - SIZE[0] / 2, START.centre[1] - SIZE[1] / 2, FOCAL_LENGTH])
    expected = ray / START.height
    target, pose = rig.results[-1].targets[0], poses[0].pose
    assert target.yaw == pytest.approx(math.atan2(-ray[0], ray[2]), abs=math.radians(0.1))
    assert target.range == pytest.approx(np.linalg.norm(expected), rel=0.02)
    assert [pose.position.x, pose.position.y, pose.position.z] == pytest.approx(expected, rel=0.02, abs=0.01)
    forward, _, up = Rotation.from_quat([getattr(pose.orientation, axis) for axis in "xyzw"]).as_matrix().T
    assert forward == pytest.approx(ray / np.linalg.norm(ray), abs=0.01)
    assert up == pytest.approx([0, -1, 0], abs=0.02)
    graph.wait_until(lambda: Marker.SPHERE in [marker.type for marker in markers[-1].markers], "the target's marker")
    (label,) = (marker for marker in markers[-1].markers if marker.text)
    assert 0 < label.scale.x < label.scale.z

    hidden = [rig.show(render()) for _ in range(15)]
    lost = [result.header for result in hidden if result.targets[0].state == TargetBox.LOST]
    assert len(lost) > 10
    graph.wait_until(lambda: markers[-1].markers[0].header == lost[-1], "the last markers")
    assert [marker.action for marker in markers[-1].markers] == [Marker.DELETEALL]
    graph.wait_until(lambda: rig.show(render(START)) and stamp_ns(poses[-1]) > stamp_ns(hidden[-1]), "a pose")
    assert not [pose for pose in poses if pose.header in lost]


@pytest.mark.parametrize("topic", ["depth", "depth/compressedDepth"])
def test_range_comes_from_depth_until_that_goes_stale(graph, topic):
    millimetres = np.full((120, 160), 6000, np.uint16)
    millimetres[48:72, 34:50] = 2000
    message = image_message(millimetres, "16UC1")
    if topic != "depth":
        content = bytes(12) + cv2.imencode(".png", millimetres)[1].tobytes()
        message = CompressedImage(format="16UC1; compressedDepth png", data=array.array("B", content))
    rig = Rig(graph, ON_START, remap={"depth": topic})
    rig.connect(CameraInfo, "camera_info").publish(camera_info())
    depth = rig.connect(type(message), topic)

    def position_with_depth():
        message.header = header(rig.stamp_ns + PERIOD_NS)
        depth.publish(message)
        return rig.show(render(START)).targets[0].position

    assert graph.wait_until(lambda: (z := position_with_depth().z) > 0 and z, "a range") == pytest.approx(2.0)
    target = [rig.show(render(START)) for _ in range(5)][-1].targets[0]
    assert is_on(target, START)
    assert math.isnan(target.range)
    rig.diagnosis(lambda status, _: "depth is stale" in status.message)


def test_depth_in_another_frame_gives_no_range_and_the_cure(graph):
    message = image_message(np.full((120, 160), 2000, np.uint16), "16UC1")
    rig = Rig(graph, ON_START)
    rig.connect(CameraInfo, "camera_info").publish(camera_info())
    depth = rig.connect(type(message), "depth")

    def is_named():
        message.header = header(rig.stamp_ns + PERIOD_NS)
        message.header.frame_id = "camera_depth_optical_frame"
        depth.publish(message)
        assert math.isnan(rig.show(render(START)).targets[0].range)
        return any("align_depth.enable" in each.status[0].message for each in statuses)

    statuses = graph.record(DiagnosticArray, "/diagnostics")
    graph.wait_until(is_named, "the cause")


def test_what_a_range_still_lacks_is_named(graph):
    rig = Rig(graph, ON_START | {"use_arrival_time": True}, remap={"depth": "front/depth"})
    rig.send(render(START))
    graph.wait_for_log(rig.node, f"No camera_info on {graph.namespace}/camera_info")
    rig.connect(CameraInfo, "camera_info").publish(camera_info())
    rig.diagnosis(lambda status, _: f"Image on {graph.namespace}/front/depth" in status.message)
    rig.connect(Image, "front/depth").publish(image_message(np.ones((120, 160), np.uint16), "16UC1"))
    rig.diagnosis(lambda status, _: status.message == "TRACKING")
