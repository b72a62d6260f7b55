"""The tracker, a way to choose the target, and follow_node. It also takes tracker.launch.py's arguments."""

import os
from pathlib import Path

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, LogInfo, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription

ARGUMENTS = {
    "cmd_vel_topic": "The base's velocity commands; cmd_vel if empty",
    "base_frame": "The frame to steer in; base_link if empty",
    "distance": "Metres to keep from the target",
    "max_speed": "Metres a second",
    "search_time": "Seconds to turn on the spot toward a lost target",
    "class_id": "With detections_topic, the class to start on; any if empty",
}
FOLLOW_PARAMETERS = {"frame_id": "base_frame"} | {name: name for name in ("distance", "max_speed", "search_time")}


def generate_launch_description():
    tracker = PythonLaunchDescriptionSource(str(Path(__file__).with_name("tracker.launch.py")))
    return LaunchDescription(
        [
            *(DeclareLaunchArgument(name, default_value="", description=text) for name, text in ARGUMENTS.items()),
            OpaqueFunction(function=_require_camera),
            IncludeLaunchDescription(tracker),
            OpaqueFunction(function=_actions),
        ]
    )


def _require_camera(context):
    """Or a real robot would drive after the demo scene."""
    if not any(map(context.launch_configurations.get, ("image_topic", "source"))):
        raise ValueError("give image_topic for a camera that is running, or source for camera_node")


def _actions(context):
    given = {name: text for name, text in context.launch_configurations.items() if text}
    uses_sim_time = "use_sim_time" in given and IfCondition(LaunchConfiguration("use_sim_time")).evaluate(context)

    def node(executable, parameters, remappings, on_exit=None):
        # As text, which the nodes read by each setting's type.
        texts = {key: ParameterValue(given[name], value_type=str) for key, name in parameters.items() if name in given}
        return Node(
            package="visual_tracker",
            executable=executable,
            namespace=given.get("namespace"),
            parameters=[texts | {"use_sim_time": uses_sim_time}],
            remappings=list(remappings.items()),
            ros_arguments=["--log-level", given.get("log_level", "info")],
            output="screen",
            on_exit=on_exit,
        )

    def end(event, context):
        return None if context.is_shutdown else Shutdown(reason=f"{event.process_name} has ended")

    topics = {"targets": "tracker/targets", "cmd_vel": given.get("cmd_vel_topic", "cmd_vel")}
    follower = node("follow_node", FOLLOW_PARAMETERS, topics, end)
    if topic := given.get("detections_topic"):
        return [follower, node("detection_bridge", {"class_id": "class_id"}, {"detections": topic}, end)]
    if any(map(given.get, ("initial_box", "target_file"))):
        return [follower]
    if any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        return [follower, node("select_target", {}, {})]
    return [follower, LogInfo(msg="There is no screen here; run select_target on a computer that has one.")]
