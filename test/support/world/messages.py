"""Transforms as messages. The classes are the caller's: plain ones, rclpy's or rosbags'."""

import collections
from types import SimpleNamespace

from scipy.spatial.transform import Rotation

from visual_tracker.stamps import SECOND

PLAIN_MESSAGES = collections.defaultdict(lambda: SimpleNamespace)


def header(stamp_ns, frame_id, types=PLAIN_MESSAGES):
    stamp = types["builtin_interfaces/msg/Time"](sec=stamp_ns // SECOND, nanosec=stamp_ns % SECOND)
    return types["std_msgs/msg/Header"](stamp=stamp, frame_id=frame_id)


def tf_message(links, stamp_ns=0, types=PLAIN_MESSAGES):
    """`links` are rows of parent, child and 4×4 pose."""

    def numbers(kind, values):
        return types[f"geometry_msgs/msg/{kind}"](**dict(zip("xyzw", values.tolist(), strict=False)))

    entries = [
        types["geometry_msgs/msg/TransformStamped"](
            header=header(stamp_ns, parent, types),
            child_frame_id=child,
            transform=types["geometry_msgs/msg/Transform"](
                translation=numbers("Vector3", pose[:3, 3]),
                rotation=numbers("Quaternion", Rotation.from_matrix(pose[:3, :3]).as_quat()),
            ),
        )
        for parent, child, pose in links
    ]
    return types["tf2_msgs/msg/TFMessage"](transforms=entries)
