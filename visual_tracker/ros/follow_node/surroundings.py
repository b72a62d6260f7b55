"""The camera's mount and the target's motion, for the control law. It needs no ROS."""

from __future__ import annotations

from typing import Any

import numpy as np

from visual_tracker.media.decoding import stamp_ns
from visual_tracker.ros.steering import Command, FollowSettings, Motion, steer
from visual_tracker.stamps import SECOND
from visual_tracker.targets.geometry.transforms import TransformBuffer, UnlinkedError, transformed
from visual_tracker.targets.messages import target_frame


class Surroundings:
    """What transforms and the tracker's odometry add to a result."""

    def __init__(self) -> None:
        self.transforms = TransformBuffer()
        self.odometry: Any = None
        """The newest nav_msgs/Odometry."""
        self._has_had_mount = False

    def steer(self, boxes: Any, age: float, settings: FollowSettings) -> Command:
        """Without transforms, the camera is taken to face forward. With broken ones, the robot stops."""
        command, taken_ns = steer(boxes, age, settings), stamp_ns(boxes)
        if command.is_stop:
            return command
        try:
            mount = self.transforms.lookup(settings.frame_id, boxes.header.frame_id, taken_ns)
        except ValueError as error:
            is_optional = isinstance(error, UnlinkedError) and not self._has_had_mount
            return command if is_optional else Command(f"stopped: {error}")
        self._has_had_mount = True
        return steer(boxes, age, settings, mount, self._motion(boxes.primary_id, taken_ns, settings))

    def _motion(self, target_id: int, taken_ns: int, settings: FollowSettings) -> Motion | None:
        odometry = self.odometry
        if not (odometry and odometry.child_frame_id.endswith(target_frame("", target_id))):
            return None
        elapsed = (taken_ns - stamp_ns(odometry)) / SECOND
        if abs(elapsed) > settings.timeout:
            return None
        try:
            to_base = self.transforms.lookup(settings.frame_id, odometry.header.frame_id, taken_ns)
        except ValueError:
            return None
        # The tracker gives a target's frame the world's axes.
        place, rate = odometry.pose.pose.position, odometry.twist.twist.linear
        velocity = np.array([rate.x, rate.y, rate.z])
        position = np.array([place.x, place.y, place.z]) + elapsed * velocity
        return Motion(transformed(to_base, position), to_base[:3, :3] @ velocity)
