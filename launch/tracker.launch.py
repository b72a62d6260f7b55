"""A camera, the tracker and RViz. With no arguments it shows the demo scene; `--show-args` lists them."""

import os
from pathlib import Path

from ament_index_python import get_package_share_directory, get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, SetEnvironmentVariable, Shutdown
from launch_ros.actions import Node

from launch import LaunchDescription
from visual_tracker.ros.common.large_frames import profile_environment

CONFIG = Path(get_package_share_directory("visual_tracker"), "config")

ARGUMENTS = {
    "image_topic": ("", "A running camera's image topic; no camera is started then"),
    "camera_info_topic": ("", "Its CameraInfo; the image topic's sibling if empty"),
    "depth_topic": ("", "A depth image aligned to it"),
    "detections_topic": ("", "A detector's vision_msgs/Detection2DArray"),
    "image_transport": ("", "raw or compressed"),
    "source": ("", "For camera_node: a camera's number or device, a URL, a video or a folder; the demo scene if empty"),
    "calibration_file": ("", "For camera_node: a file from camera_calibration, OpenCV or Kalibr"),
    "field_of_view": ("", "For camera_node: degrees across, if there is no calibration"),
    "width": ("", "For camera_node: the pixels to ask a camera for; the calibration's if empty"),
    "height": ("", "Likewise"),
    "rate": ("", "For camera_node: frames a second"),
    "pixel_format": ("", "For camera_node: a camera's format, such as MJPG"),
    "loop": ("", "For camera_node: play a recording again at its end; the demo scene does unless this is false"),
    "start_tracker": ("true", "false runs only the camera or RViz, for a tracker on another computer"),
    "tracker": ("", "The tracker's name, such as kcf"),
    "initial_box": ("", "x,y,width,height of a target in the first frame"),
    "target_file": ("", "A file in which the target is kept, to resume with it after a restart"),
    "target_height": ("", "Metres, for a range without a depth image"),
    "world_frame": ("", "The fixed frame for the targets' positions and velocities; odom if empty"),
    "use_arrival_time": ("", "true for a camera whose stamps are off, as usb_cam 0.8.1's are"),
    "params_file": (str(CONFIG / "tracker.yaml"), "The tracker node's parameters; arguments that are given win"),
    "autostart": ("", "false leaves the tracker to a lifecycle manager"),
    "rviz": ("auto", "true, false, or auto to start it where it is installed and there is a screen"),
    "fixed_frame": ("camera_optical_frame", "RViz's fixed frame; for your own camera, its optical frame"),
    "namespace": ("", "For every node"),
    "use_sim_time": ("", "true to follow /clock"),
    "log_level": ("info", "debug, info, warn, error or fatal"),
}
CLOCKS = ("use_sim_time", "use_arrival_time")
CAMERA_ONLY = ("source", "calibration_file", "field_of_view", "width", "height", "pixel_format")
CAMERA_PARAMETERS = (*CAMERA_ONLY, "rate", "loop", "use_sim_time")
TARGET_CHOICES = ("initial_box", "target_file")
TRACKER_PARAMETERS = (
    "tracker",
    *TARGET_CHOICES,
    "image_transport",
    "target_height",
    "world_frame",
    "autostart",
    *CLOCKS,
)
REMAPPINGS = {topic: f"{topic}_topic" for topic in ("image", "camera_info", "depth", "detections")}
SWITCHES = ("loop", "start_tracker", "autostart", *CLOCKS)
NUMBERS = {"field_of_view": float, "target_height": float, "rate": float, "width": int, "height": int}

# Not imported from the scene: pip's cv2 sets Qt's plugin path as it loads, and RViz would inherit that and abort.
DEMO_DEFAULTS = {"initial_box": "70,150,78,72", "target_height": 0.3, "loop": True}


def generate_launch_description():
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=_actions)])


def _actions(context):
    given = {name: _typed(name, text) for name in ARGUMENTS if (text := context.launch_configurations[name]) != ""}
    for name in CAMERA_ONLY:
        if "image_topic" in given and name in given:
            raise ValueError(f"give image_topic for a camera that is running, or {name} for camera_node; not both")
    if "image_topic" not in given and given.get("source", "demo") == "demo":
        given = DEMO_DEFAULTS | given

    def node(package, executable, name, parameters, files=(), **options):
        return Node(
            package=package,
            executable=executable,
            name=name,
            namespace=given.get("namespace"),
            parameters=[*files, {key: given[key] for key in parameters if key in given}],
            ros_arguments=["--log-level", given.get("log_level", "info")],
            output="screen",
            **options,
        )

    actions = []
    profile = profile_environment(say=lambda reason: actions.append(LogInfo(msg=reason)))
    actions += [SetEnvironmentVariable(name, value) for name, value in profile.items()]
    if "image_topic" not in given:
        actions.append(node("visual_tracker", "camera_node", "camera", CAMERA_PARAMETERS, on_exit=_end_on_failure))
    if given.get("start_tracker", True):
        remappings = [(topic, given[argument]) for topic, argument in REMAPPINGS.items() if argument in given]
        files = [given["params_file"]] if "params_file" in given else []
        options = {"files": files, "remappings": remappings, "on_exit": _end_on_failure}
        actions.append(node("visual_tracker", "tracker_node", "tracker", TRACKER_PARAMETERS, **options))
    if _wants_rviz(given.get("rviz", "auto")):
        options = [
            "-d",
            str(CONFIG / "tracker.rviz"),
            *(["-f", given["fixed_frame"]] if "fixed_frame" in given else []),
        ]
        actions.append(node("rviz2", "rviz2", None, ["use_sim_time"], arguments=options))
    return actions


def _typed(name, text):
    if name in SWITCHES or (name == "rviz" and text != "auto"):
        if text.lower() not in ("true", "false", "1", "0"):
            raise ValueError(f"{name} must be true or false; got {text!r}")
        return text.lower() in ("true", "1")
    if name in NUMBERS:
        try:
            return NUMBERS[name](text)
        except ValueError:
            raise ValueError(f"{name} must be a number; got {text!r}") from None
    if name == "params_file":
        # launch would only warn, and start the tracker without it.
        if not (file := Path(os.path.expanduser(text))).is_file():
            raise ValueError(f"params_file {file} does not exist")
        return file
    return text.strip("[]") if name == "initial_box" else text


def _wants_rviz(choice):
    if choice != "auto":
        return choice
    return "rviz2" in get_packages_with_prefixes() and any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def _end_on_failure(event, context):
    """A recording that has played to its end leaves the rest running."""
    return Shutdown(reason=f"{event.process_name} failed") if event.returncode and not context.is_shutdown else None
