"""Plays a bag into the tracker and RViz, to watch. It also takes tracker.launch.py's arguments."""

import os
from pathlib import Path

from launch.actions import DeclareLaunchArgument, ExecuteProcess, IncludeLaunchDescription, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration

from launch import LaunchDescription

DISCOVERY_DELAY = 4.0
"""Seconds between the player's topics appearing and its first message, in which `initial_box` was drawn.

Fast DDS repeats a missed announcement after three, and the tracker then has to match the topics' QoS.
"""


def generate_launch_description():
    tracker = PythonLaunchDescriptionSource(str(Path(__file__).with_name("tracker.launch.py")))
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="The bag's folder or file"),
            DeclareLaunchArgument("image_topic", description="The bag's image topic"),
            DeclareLaunchArgument("rate", default_value="1.0", description="The speed of playback"),
            DeclareLaunchArgument("loop", default_value="false", description="Play it again at its end"),
            OpaqueFunction(function=_playback),
            IncludeLaunchDescription(tracker, launch_arguments={"use_sim_time": "true"}.items()),
        ]
    )


def _playback(context):
    given = context.launch_configurations
    bag = Path(os.path.expanduser(given["bag"]))
    if not given["bag"] or not bag.exists():
        raise ValueError(f"bag {given['bag']!r} does not exist")
    options = ["--clock", "--delay", str(DISCOVERY_DELAY), "--rate", given["rate"]]
    if IfCondition(LaunchConfiguration("loop")).evaluate(context):
        options.append("--loop")

    def play(_, context):
        if context.is_shutdown:
            return None
        return ExecuteProcess(cmd=["ros2", "bag", "play", str(bag.absolute()), *options], output="screen", on_exit=end)

    def end(event, context):
        return Shutdown(reason="the bag cannot be played") if event.returncode and not context.is_shutdown else None

    # The call waits for the service, which answers only once the tracker has started and subscribed.
    service = Path("/", given.get("namespace", ""), "tracker/get_state")
    return [ExecuteProcess(cmd=["ros2", "service", "call", str(service), "lifecycle_msgs/srv/GetState"], on_exit=play)]
