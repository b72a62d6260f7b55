"""Targets in the world frame: the primary's odometry, a frame for each, and their trails and uncertainties."""

from __future__ import annotations

import collections
import math

import numpy as np
from geometry_msgs import msg as geometry_msgs
from geometry_msgs.msg import Point, Pose, Quaternion, Transform, TransformStamped, Vector3
from nav_msgs.msg import Odometry
from rclpy.node import Node
from scipy.spatial.transform import Rotation
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker

from visual_tracker.ros.common.endpoints import advertise
from visual_tracker.ros.tracker_node.markers import as_point, state_colour
from visual_tracker.targets import Snapshot
from visual_tracker.targets.messages import odometry, target_frame
from visual_tracker.targets.snapshot import WorldState

MESSAGE_TYPES = {"nav_msgs/msg/Odometry": Odometry} | {
    f"geometry_msgs/msg/{name}": getattr(geometry_msgs, name)
    for name in ("Point", "Pose", "PoseWithCovariance", "Twist", "TwistWithCovariance", "Vector3")
}

TRAIL_POINTS, TRAIL_STEP = 100, 0.1
"""The step is in metres."""

ELLIPSOID_95 = 2.796
"""Standard deviations that hold 95% in three dimensions."""


class WorldOutputs:
    def __init__(self, node: Node, queue: int) -> None:
        self._name: str = node.get_fully_qualified_name()
        self._odometry = advertise(node, Odometry, "~/odometry", queue)
        self._frames = advertise(node, TFMessage, "/tf", queue)
        self._trails: dict[tuple[str, int], collections.deque[Point]] = {}

    def publish(self, snapshot: Snapshot, header: Header) -> None:
        """The header has the world's frame."""
        frames = []
        for target in snapshot.targets:
            if state := target.world:
                name, (x, y, z) = target_frame(self._name, target.id), state.position
                if target.id == snapshot.primary_id:
                    self._odometry.publish(odometry(state, header, name, MESSAGE_TYPES))
                place = Transform(translation=Vector3(x=x, y=y, z=z))
                frames.append(TransformStamped(header=header, child_frame_id=name, transform=place))
        if frames:
            self._frames.publish(TFMessage(transforms=frames))

    def markers(self, snapshot: Snapshot, header: Header) -> list[Marker]:
        """A lost target keeps its trail."""
        old_trails, self._trails, markers = self._trails, {}, []
        for target in snapshot.targets:
            key = header.frame_id, target.id
            trail = self._trails[key] = old_trails.get(key, collections.deque(maxlen=TRAIL_POINTS))
            shared = {"header": header, "id": target.id, "color": state_colour(target, opacity=0.5)}
            if state := target.world:
                if not trail or math.dist((trail[-1].x, trail[-1].y, trail[-1].z), state.position) > TRAIL_STEP:
                    trail.append(as_point(state.position))
                pose, size = _ellipsoid(state)
                markers.append(Marker(ns="uncertainty", type=Marker.SPHERE, pose=pose, scale=size, **shared))
            if len(trail) > 1:
                line = {"type": Marker.LINE_STRIP, "points": list(trail), "scale": Vector3(x=0.03)}
                markers.append(Marker(ns="trail", **line, **shared))
        return markers


def _ellipsoid(state: WorldState) -> tuple[Pose, Vector3]:
    variances, axes = np.linalg.eigh(state.covariance[:3, :3])
    x, y, z, w = Rotation.from_matrix(axes * np.linalg.det(axes)).as_quat().tolist()  # never a mirror image
    length, width, height = (2 * ELLIPSOID_95 * np.sqrt(variances)).tolist()
    pose = Pose(position=as_point(state.position), orientation=Quaternion(x=x, y=y, z=z, w=w))
    return pose, Vector3(x=length, y=width, z=height)
