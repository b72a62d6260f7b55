"""The one mapping from results to message fields. The classes are the caller's: rclpy's, or rosbags' for a bag."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from visual_tracker.targets.snapshot import Sighting, Snapshot, WorldState
from visual_tracker.trackers.result import CAUSES

UNKNOWN_VARIANCE = 1e6
"""For the angles in an Odometry, which are not measured."""

MessageTypes = Mapping[str, Any]
"""Classes by name, such as `visual_tracker/msg/TargetBox`. A rosbags type store's `types` is one."""


def target_box_array(snapshot: Snapshot, header: Any, types: MessageTypes) -> Any:
    return types["visual_tracker/msg/TargetBoxArray"](
        header=header,
        image_width=snapshot.image_width,
        image_height=snapshot.image_height,
        primary_id=snapshot.primary_id,
        targets=[_target_box(target, types) for target in snapshot.targets],
    )


def primary_target(boxes: Any) -> Any:
    """The TargetBox of a TargetBoxArray's primary, or None."""
    return next((target for target in boxes.targets if boxes.primary_id and target.id == boxes.primary_id), None)


def interference_status_array(
    snapshot: Snapshot, header: Any, types: MessageTypes, float_array: Callable[[list[float]], Any] = list
) -> Any:
    """`float_array` makes a float32[] field: rosbags needs `numpy.float32`."""
    statuses = [
        types["visual_tracker/msg/InterferenceStatus"](
            id=target.id,
            **{cause: bool(getattr(target.result.interference, cause)) for cause in CAUSES},
            occluded_fraction=float(target.result.interference.occluded_fraction),
            view_scores=float_array([float(score) for score in target.result.interference.view_scores]),
            duration=target.interference_duration,
        )
        for target in snapshot.targets
    ]
    return types["visual_tracker/msg/InterferenceStatusArray"](header=header, statuses=statuses)


def odometry(state: WorldState, header: Any, child_frame: str, types: MessageTypes) -> Any:
    """Which way a target faces is unknown, so its frame has the world's axes, and the twist is the same in both."""

    def part(name: str, **fields: Any) -> Any:
        return types[f"geometry_msgs/msg/{name}"](**fields)

    pose_covariance, twist_covariance = np.eye(6) * UNKNOWN_VARIANCE, np.eye(6) * UNKNOWN_VARIANCE
    pose_covariance[:3, :3], twist_covariance[:3, :3] = state.covariance[:3, :3], state.covariance[3:, 3:]
    position, velocity = (dict(zip("xyz", vector, strict=True)) for vector in (state.position, state.velocity))
    return types["nav_msgs/msg/Odometry"](
        header=header,
        child_frame_id=child_frame,
        pose=part(
            "PoseWithCovariance",
            pose=part("Pose", position=part("Point", **position)),
            covariance=pose_covariance.ravel(),
        ),
        twist=part(
            "TwistWithCovariance",
            twist=part("Twist", linear=part("Vector3", **velocity)),
            covariance=twist_covariance.ravel(),
        ),
    )


def target_frame(node_name: str, target_id: int) -> str:
    """The name of a target's frame, given the node's whole name."""
    return f"{node_name}/target_{target_id}".lstrip("/")


def _target_box(target: Sighting, types: MessageTypes) -> Any:
    place = target.place
    x, y, z = place.position
    return types["visual_tracker/msg/TargetBox"](
        id=target.id,
        state=int(target.result.state),
        confidence=float(target.result.confidence),
        **{name: float(value) for name, value in target.result.box._asdict().items()},
        velocity_x=float(target.velocity[0]),
        velocity_y=float(target.velocity[1]),
        truncated=target.truncated,
        time_since_seen=target.time_since_seen,
        yaw=place.yaw,
        pitch=place.pitch,
        yaw_rate=place.yaw_rate,
        pitch_rate=place.pitch_rate,
        range=place.range,
        position=types["geometry_msgs/msg/Point"](x=x, y=y, z=z),
    )
