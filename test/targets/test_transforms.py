import json
import math
import os
import subprocess

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from support.world.messages import tf_message
from visual_tracker.stamps import SECOND
from visual_tracker.targets.geometry.transforms import MAX_FRAMES, TransformBuffer, UnlinkedError


def pose(x=0.0, yaw=0.0):
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([[cos, -sin, 0, x], [sin, cos, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])


def at(seconds):
    return round((100 + seconds) * SECOND)


def drive(buffer, times, parent="odom"):
    for time in times:
        buffer.add(tf_message([(parent, "base", pose(time, 3 * time))], at(time)))


@pytest.fixture
def buffer():
    buffer = TransformBuffer()
    buffer.add(tf_message([("/base", "camera", pose(0.5))]), static=True)
    drive(buffer, np.arange(21) / 10)
    return buffer


@pytest.mark.parametrize("time", [0, 0.33, 1.05, 2, 2.15], ids=["first", "between", "past 180°", "last", "late"])
def test_a_steady_motion_is_known_at_any_stamp(buffer, time):
    expected = pose(time, 3 * time) @ pose(0.5)
    assert buffer.lookup("odom", "/camera", at(time)) == pytest.approx(expected)
    assert buffer.lookup("camera", "odom", at(time)) == pytest.approx(np.linalg.inv(expected))


def test_transforms_may_come_out_of_order(buffer):
    buffer.add(tf_message([("odom", "base", pose(7))], at(1.55)))
    assert buffer.lookup("odom", "base", at(1.55)) == pytest.approx(pose(7))


@pytest.mark.parametrize(
    ("spoil", "time", "cause"),
    [
        (lambda buffer: None, 2.3, "from odom to base ends before the frame's stamp"),
        (lambda buffer: None, -0.1, "begins after"),
        (lambda buffer: drive(buffer, [4]), 3, "jumps in time"),
        (lambda buffer: drive(buffer, [-50]), 2, "time has jumped"),
        (lambda buffer: drive(buffer, [1.9], "map"), 2, "base has two parents, odom and map"),
        (lambda buffer: buffer.add(tf_message([("arm", "camera", pose())]), True), 2, "camera has two parents"),
        (lambda buffer: buffer.add(tf_message([("odom", "base", pose(math.nan))], at(2.1))), 2.05, "not finite"),
    ],
)
def test_a_fault_is_named(buffer, spoil, time, cause):
    spoil(buffer)
    with pytest.raises(ValueError, match=cause) as caught:
        buffer.lookup("odom", "camera", at(time))
    assert caught.type is not UnlinkedError


def test_a_missing_link_and_a_loop_are_named(buffer):
    with pytest.raises(UnlinkedError, match="links camera < base < odom to map"):
        buffer.lookup("map", "camera", at(1))
    buffer.add(tf_message([("camera", "odom", pose())]), static=True)
    with pytest.raises(ValueError, match="loop"):
        buffer.lookup("map", "camera", at(1))


def test_a_fault_elsewhere_does_not_matter_and_a_frame_may_be_handed_over(buffer):
    drive(buffer, [2, 3, 4], "map")
    assert buffer.lookup("base", "camera", at(2)) == pytest.approx(pose(0.5))
    assert buffer.lookup("map", "base", at(4)) == pytest.approx(pose(4, 12))


def test_it_recovers_when_time_starts_again(buffer):
    drive(buffer, [-50, -49.9])
    assert buffer.lookup("odom", "base", at(-49.95))[0, 3] == pytest.approx(-49.95)


def test_frames_that_have_gone_are_forgotten(buffer):
    buffer.add(tf_message([("odom", f"thing_{number}", pose()) for number in range(MAX_FRAMES)], at(1)))
    assert buffer.lookup("base", "camera", at(2)) == pytest.approx(pose(0.5))
    with pytest.raises(UnlinkedError):
        buffer.lookup("odom", "thing_0", at(1))


TF2 = """
import json, sys, tf2_py
from geometry_msgs.msg import TransformStamped
try:
    from rclpy.time import Time
    stamp, moment = lambda ns: Time(nanoseconds=ns).to_msg(), lambda ns: Time(nanoseconds=ns)
except ImportError:
    from rospy import Time
    stamp = moment = lambda ns: Time(0, ns)
buffer, (entries, questions) = tf2_py.BufferCore(), json.load(sys.stdin)
for parent, child, ns, numbers in entries:
    entry = TransformStamped(child_frame_id=child)
    entry.header.frame_id, entry.header.stamp = parent, stamp(ns)
    move, turn = entry.transform.translation, entry.transform.rotation
    move.x, move.y, move.z, turn.x, turn.y, turn.z, turn.w = numbers
    (buffer.set_transform if ns else buffer.set_transform_static)(entry, "test")
found = [buffer.lookup_transform_core(target, source, moment(ns)).transform for target, source, ns in questions]
json.dump([[getattr(one.translation, axis) for axis in "xyz"] + [getattr(one.rotation, axis) for axis in "xyzw"]
           for one in found], sys.stdout)
"""


def test_lookups_are_those_of_tf2():
    python, environment = ["/usr/bin/python3", "-c"], None if "ROS_DISTRO" in os.environ else {}
    if subprocess.run([*python, "import tf2_py"], env=environment, capture_output=True).returncode:
        pytest.skip("the system's Python has no tf2")
    random, buffer, entries = np.random.default_rng(0), TransformBuffer(), []
    for child in range(1, 9):
        parent, is_static = random.integers(max(child - 3, 0), child), child % 3 == 0
        for stamp in [0] if is_static else map(at, np.arange(-1, 21) / 10 + random.uniform(0, 0.05, 22)):
            turn, matrix = Rotation.from_quat(random.normal(size=4)), np.eye(4)
            matrix[:3, :3], matrix[:3, 3] = turn.as_matrix(), random.normal(size=3)
            buffer.add(tf_message([(f"f{parent}", f"f{child}", matrix)], stamp), is_static)
            entries.append([f"f{parent}", f"f{child}", stamp, [*matrix[:3, 3], *turn.as_quat()]])
    questions = [(f"f{random.integers(9)}", f"f{random.integers(9)}", at(random.uniform(0, 2))) for _ in range(200)]
    answers = subprocess.check_output(
        [*python, TF2], input=json.dumps([entries, questions]), env=environment, text=True
    )
    for question, answer in zip(questions, json.loads(answers), strict=True):
        expected = np.c_[Rotation.from_quat(answer[3:]).as_matrix(), answer[:3]]
        assert buffer.lookup(*question)[:3] == pytest.approx(expected, abs=1e-6)
