"""Runs the launch files with the real `ros2 launch`."""

import importlib.util
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import Twist
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from visual_tracker.msg import TargetBoxArray

from support.harness import SHARE
from visual_tracker.media import demo
from visual_tracker.media.decoding import stamp_ns
from visual_tracker.ros.common.image_messages import raw_message
from visual_tracker.ros.common.large_frames import PROFILE, PROFILE_VARIABLES, profile_variable

needs_launch = pytest.mark.skipif(
    not (importlib.util.find_spec("launch_ros") and shutil.which("ros2")),
    reason="needs launch_ros and the ros2 command",
)


def launch(graph, file="tracker", environment=None, **arguments):
    arguments = {"namespace": graph.namespace, "rviz": "false"} | arguments
    words = [f"{name}:={value}" for name, value in arguments.items()]
    environment = dict.fromkeys(PROFILE_VARIABLES, "") | (environment or {})
    return graph.run(["ros2", "launch", "visual_tracker", f"{file}.launch.py", *words], environment)


def environment_of(launcher, executable):
    process = re.search(rf"\[{executable}-\d\]: process started with pid \[(\d+)", launcher.log)[1]
    return Path("/proc", process, "environ").read_text().split("\0")


@needs_launch
def test_by_default_it_follows_the_demo_scene_and_ctrl_c_ends_it_cleanly(graph):
    results = graph.record(TargetBoxArray, "tracker/targets")
    launcher = launch(graph)
    graph.wait_until(lambda: any(target.range > 0 for boxes in results for target in boxes.targets), "a located target")
    if "Not using the Fast DDS profile" not in launcher.log:
        assert f"{profile_variable()}={PROFILE}" in environment_of(launcher, "camera_node")
    assert launcher.interrupt() == 0
    assert launcher.log.count("process has finished cleanly") == 2
    assert "Traceback" not in launcher.log


@needs_launch
def test_it_attaches_to_a_robots_camera_and_keeps_the_users_settings(graph, tmp_path):
    (tmp_path / "robot.yaml").write_text("/**:\n  ros__parameters: {frame_timeout: 7.0, target_height: 1.0}\n")
    own_profile = shutil.copy(PROFILE, tmp_path / "own.xml")
    results = graph.record(TargetBoxArray, "tracker/targets")
    camera = graph.publisher(Image, "front/image_raw", qos_profile_sensor_data)
    graph.node.create_timer(0.1, lambda: camera.publish(raw_message(np.zeros((48, 64), np.uint8), Header())))
    arguments = {"image_topic": camera.topic_name, "params_file": "robot.yaml", "target_height": 2, "tracker": "kcf"}
    launcher = launch(graph, environment={profile_variable(): str(own_profile)}, **arguments)

    graph.wait_until(lambda: results, "an answer")
    assert not results[-1].targets
    assert "camera_node" not in launcher.log
    assert f"{profile_variable()}={own_profile}" in environment_of(launcher, "tracker_node")
    values = graph.call(GetParameters, "tracker/get_parameters", names=["frame_timeout", "target_height", "tracker"])
    assert [parameter_value_to_python(value) for value in values.values] == [7, 2, "kcf"]


@needs_launch
def test_one_line_follows_a_target(graph):
    commands = graph.record(Twist, "wheels")
    launcher = launch(
        graph,
        "follow",
        source="demo",
        rate=10,
        cmd_vel_topic="wheels",
        distance=1,
        max_speed=0.25,
        environment={"DISPLAY": "", "WAYLAND_DISPLAY": ""},
    )
    graph.wait_until(lambda: commands and commands[-1].linear.x == 0.25, "the robot to drive")
    assert launcher.interrupt() == 0
    assert launcher.log.count("process has finished cleanly") == 3


@needs_launch
def test_with_a_detector_the_bridge_chooses_the_target(graph):
    launcher = launch(graph, "follow", image_topic="image", detections_topic="people", class_id=0, base_frame="chassis")
    graph.wait_until(lambda: graph.node.count_subscribers("people"), "the bridge")
    graph.wait_for_log(launcher, "class_id='0'")
    graph.wait_for_log(launcher, "frame_id='chassis'")
    assert "select_target" not in launcher.log


@needs_launch
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"params_file": "absent.yaml"}, "params_file absent.yaml does not exist"),
        ({"source": "0", "image_topic": "image"}, "not both"),
        ({"field_of_view": "70", "image_topic": "image"}, "or field_of_view for camera_node; not both"),
        ({"source": "htp:/admin:hunter2@camera"}, "no such file, folder or device"),
        ({"file": "follow"}, "give image_topic for a camera that is running"),
        ({"file": "follow", "image_topic": "image", "distance": "far"}, "distance must be a number"),
        ({"file": "replay", "bag": "absent", "image_topic": "image"}, "bag 'absent' does not exist"),
    ],
)
def test_a_mistake_ends_the_launch_with_its_cause(graph, arguments, cause):
    launcher = launch(graph, **arguments)
    launcher.wait(60)
    assert cause in launcher.log
    assert "hunter2" not in launcher.log


@needs_launch
@pytest.mark.skipif(not importlib.util.find_spec("ros2bag"), reason="needs ros2 bag")
def test_a_replay_waits_so_that_the_tracker_gets_its_first_frame(graph, tmp_path):
    rosbag2 = pytest.importorskip("rosbags.rosbag2")
    from rclpy.serialization import serialize_message
    from rclpy.time import Time
    from rosbags.typesys import Stores, get_typestore

    topic, scene = f"{graph.namespace}/recorded", demo.DemoScene()
    with rosbag2.Writer(tmp_path / "bag", version=8) as bag:
        connection = bag.add_connection(topic, "sensor_msgs/msg/Image", typestore=get_typestore(Stores.ROS2_HUMBLE))
        for index in range(10):
            time = Time(seconds=100 + index / 5)
            image = raw_message(scene.render(index), Header(stamp=time.to_msg()))
            bag.write(connection, time.nanoseconds, serialize_message(image))

    results = graph.record(TargetBoxArray, "tracker/targets")
    launch(graph, "replay", bag=tmp_path / "bag", image_topic=topic, initial_box=",".join(map(str, demo.FIRST_BOX)))
    graph.wait_until(lambda: len(results) > 3, "results")
    assert (stamp_ns(results[0]), results[0].targets[0].x) == (100e9, demo.FIRST_BOX.x)


def test_rviz_shows_topics_that_the_tracker_publishes(graph):
    displays = yaml.safe_load((SHARE / "config/tracker.rviz").read_text())["Visualization Manager"]["Displays"]
    shown = {display["Topic"]["Value"]: display["Class"].split("/")[1] for display in displays if "Topic" in display}
    graph.start("tracker_node")
    for topic, kind in shown.items():
        (publisher,) = graph.wait_until(lambda topic=topic: graph.node.get_publishers_info_by_topic(topic), topic)
        assert publisher.topic_type.split("/")[2].startswith(kind)
    assert set(shown.values()) == {"Image", "MarkerArray", "Pose"}


def test_the_profile_carries_full_hd_frames_best_effort(graph, tmp_path):
    if shutil.disk_usage("/dev/shm").free < 100e6:
        pytest.skip("/dev/shm is too small for the profile")
    for index in range(10):
        (tmp_path / f"{index}.ppm").write_bytes(b"P6 1920 1080 255\n" + bytes(1920 * 1080 * 3))
    parameters = {"source": str(tmp_path), "reliability": "best_effort", "rate": 5}
    graph.start("camera_node", parameters, environment={profile_variable(): str(PROFILE)})
    frames = graph.record_from_first(Image, "image", QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT))
    graph.wait_until(lambda: len(frames) == 10, "every frame", timeout=30)


IMPORTS_OF = """
import ast, sys

nodes = ast.walk(ast.parse(open(sys.argv[1]).read()))
for node in (node for node in nodes if isinstance(node, (ast.Import, ast.ImportFrom))):
    if not ast.unparse(node).startswith("from launch"):
        exec(ast.unparse(node))
assert "cv2" not in sys.modules
"""


@pytest.mark.parametrize("file", sorted((SHARE / "launch").glob("*.py")), ids=lambda file: file.name)
def test_launch_files_load_no_cv2_whose_qt_path_would_end_rviz(graph, file):
    assert graph.run([sys.executable, "-c", IMPORTS_OF, file]).wait(60) == 0


def test_the_launch_file_has_the_demo_scenes_box():
    assert '"{:g},{:g},{:g},{:g}"'.format(*demo.FIRST_BOX) in (SHARE / "launch/tracker.launch.py").read_text()
