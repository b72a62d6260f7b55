"""Cameras whose stamps or pictures only look fresh, or only look stale."""

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo
from visual_tracker.msg import TargetBox

from support.photo_stage import START, noisy, render, zoomed
from support.tracker_rig import FIRST_STAMP_NS, FOCAL_LENGTH, ON_START, PERIOD_NS, Rig, camera_info, is_on
from visual_tracker.ros.tracker_node.stamp_offsets import stamp_problem
from visual_tracker.stamps import SECOND

TODAY = 1_800_000_000 * SECOND


def test_a_frozen_camera_is_an_error_and_its_targets_are_lost(graph):
    rig, images = Rig(graph, ON_START), [noisy(render(START), seed) for seed in range(10)]
    assert all(is_on(rig.show(image).targets[0], START) for image in images)
    assert [rig.show(images[-1]) for _ in range(14)][-1].targets[0].state == TargetBox.LOST
    assert rig.diagnosis(lambda status, _: "frozen" in status.message).level == DiagnosticStatus.ERROR
    assert is_on([rig.show(image) for image in images][-1].targets[0], START)
    rig.diagnosis(lambda status, _: status.level != DiagnosticStatus.ERROR)
    assert rig.set("freeze_after", 0).successful
    assert all(is_on(rig.show(images[-1]).targets[0], START) for _ in range(14))


def test_old_stamps_are_explained_and_arrival_time_gets_the_follower_driving(graph):
    rig = Rig(graph, ON_START | {"target_height": 1, "use_sim_time": True})
    follow = graph.start("follow_node", {"use_sim_time": True, "timeout": 10}, {"targets": "tracker/targets"})
    commands, clock = graph.record(Twist, "cmd_vel"), graph.publisher(Clock, "/clock")
    lens = rig.connect(CameraInfo, "camera_info")
    stamp = FIRST_STAMP_NS

    def send():
        nonlocal stamp
        stamp += PERIOD_NS // 10  # so slow that a busy machine adds little to the offset
        clock.publish(Clock(clock=Time(nanoseconds=stamp + 8 * SECOND // 10).to_msg()))
        lens.publish(camera_info())
        rig.send(render(START), stamp)

    graph.node.create_timer(0.05, send)
    rig.diagnosis(lambda status, values: "usb_cam" in status.message and 700 < float(values["stamp offset (ms)"]) < 900)
    graph.wait_for_log(follow, "max_age")
    assert not any(command.linear.x for command in commands)
    assert rig.set("use_arrival_time", True).successful
    graph.wait_until(lambda: commands and commands[-1].linear.x > 0, "the robot to drive")
    rig.diagnosis(lambda status, _: status.level == DiagnosticStatus.OK)


@pytest.mark.parametrize(
    ("stamp", "arrival", "cause"),
    [
        (TODAY - 6 * SECOND // 10, TODAY, "0.60 s before they arrive. usb_cam"),
        (TODAY + 37 * SECOND, TODAY, "37.00 s after they arrive. The camera's clock"),
        (5000 * SECOND, TODAY, "another clock"),
        (TODAY, 20 * SECOND, "another clock"),
        (0, TODAY, "no stamps"),
        (TODAY, 0, "/clock has not been heard"),
    ],
)
def test_each_kind_of_wrong_stamp_has_its_cause(stamp, arrival, cause):
    assert cause in stamp_problem(stamp, arrival)
    assert not stamp_problem(TODAY - SECOND // 10, TODAY)


def test_range_stays_right_through_a_zoom(graph):
    rig = Rig(graph, {"initial_box": list(zoomed(1)[1]), "target_height": 1})
    lens = rig.connect(CameraInfo, "camera_info")
    for zoom in (1, 1.4, 2, 2, 1.2):
        info = camera_info()
        info.k[0] = info.k[4] = FOCAL_LENGTH * zoom
        lens.publish(info)
        graph.await_delivery(lens)
        assert rig.show(zoomed(zoom)[0]).targets[0].position.z == pytest.approx(FOCAL_LENGTH / START.height, rel=0.08)
