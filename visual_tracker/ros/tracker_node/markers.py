"""Targets as RViz markers and as a pose, in the camera's optical frame."""

from __future__ import annotations

import math

from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from visual_tracker.media.drawing import STATE_COLOURS
from visual_tracker.targets import Place, Sighting, Snapshot

RAY_LENGTH = 1.0
"""Metres, of the arrow toward a target whose range is unknown."""


def target_pose(place: Place) -> Pose:
    """At the target, with x along the line of sight and z up, as a robot that faces it would stand."""
    cos_yaw, sin_yaw = math.cos(place.yaw / 2), math.sin(place.yaw / 2)
    cos_pitch, sin_pitch = math.cos(place.pitch / 2), math.sin(place.pitch / 2)
    # Yaw then pitch in body axes, turned into the optical frame by the quaternion (w, x, y, z) = (1, 1, -1, 1) / 2.
    w, x, y, z = cos_yaw * cos_pitch, -sin_yaw * sin_pitch, cos_yaw * sin_pitch, sin_yaw * cos_pitch
    orientation = Quaternion(w=(w - x + y - z) / 2, x=(w + x - y - z) / 2, y=(x + y - w - z) / 2, z=(w + x + y + z) / 2)
    return Pose(position=as_point(place.position), orientation=orientation)


def target_markers(snapshot: Snapshot, header: Header) -> list[Marker]:
    """Replaces all earlier markers. A lost target has none, nor has any without a calibration."""
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for target in snapshot.targets:
        if target.claimed and not math.isnan(target.place.yaw):
            markers += _markers_of(target, header)
    return markers


def state_colour(target: Sighting, opacity: float = 0.9) -> ColorRGBA:
    blue, green, red = (value / 255 for value in STATE_COLOURS[target.result.state.name])
    return ColorRGBA(r=red, g=green, b=blue, a=opacity)


def _markers_of(target: Sighting, header: Header) -> list[Marker]:
    place = target.place
    shared = {"header": header, "id": target.id, "color": state_colour(target)}
    has_range = not math.isnan(place.range)
    x, y, z = tip = place.position if has_range else tuple((RAY_LENGTH * place.direction).tolist())
    ray = Marker(ns="ray", type=Marker.ARROW, points=[Point(), as_point(tip)], scale=Vector3(x=0.01, y=0.03), **shared)
    label = Marker(
        ns="label",
        type=Marker.TEXT_VIEW_FACING,
        text=f"{target.id}: {place.range:.2f}m" if has_range else str(target.id),
        pose=Pose(position=as_point((x, y - 0.2, z))),
        scale=Vector3(x=0.05, z=0.15),  # RViz takes x for the width of a space
        **shared,
    )
    if not has_range:
        return [ray, label]
    size = Vector3(x=0.15, y=0.15, z=0.15)
    return [
        ray,
        label,
        Marker(ns="target", type=Marker.SPHERE, pose=Pose(position=as_point(tip)), scale=size, **shared),
    ]


def as_point(position: tuple[float, float, float]) -> Point:
    return Point(x=position[0], y=position[1], z=position[2])
