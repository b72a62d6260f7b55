import itertools

import pytest
from rclpy.executors import TimeoutException
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image

from visual_tracker.media.decoding import stamp_ns
from visual_tracker.ros.common.sim_time import ClockReadingExecutor
from visual_tracker.stamps import SECOND


def test_ticks_set_the_time_without_waking_the_node(graph, ros_context):
    node = Node("idle", context=ros_context, parameter_overrides=[Parameter("use_sim_time", value=True)])
    executor, clock = ClockReadingExecutor(context=ros_context), graph.publisher(Clock, "/clock")
    executor.add_node(node)
    for _ in range(5):
        executor.spin_once(timeout_sec=0)

    def has_heard(seconds):
        clock.publish(Clock(clock=Time(seconds=seconds).to_msg()))
        with pytest.raises(TimeoutException):
            executor.wait_for_ready_callbacks(timeout_sec=0.01)
        return node.get_clock().now().nanoseconds == seconds * SECOND

    for seconds in (5, 6, 2):
        graph.wait_until(lambda seconds=seconds: has_heard(seconds), "the tick")
    (ticks,) = node.subscriptions
    assert not any(map(executor.can_execute, (ticks, *ticks.event_handlers)))
    executor.shutdown()
    node.destroy_node()


def test_each_of_the_cameras_frames_has_the_newest_time(graph):
    clock, ticks, stamps = graph.publisher(Clock, "/clock"), itertools.count(1), []
    graph.node.create_timer(0.002, lambda: clock.publish(Clock(clock=Time(seconds=next(ticks)).to_msg())))
    graph.node.create_subscription(Image, "image", lambda image: stamps.append(stamp_ns(image)), 10)
    graph.start("camera_node", {"use_sim_time": True, "loop": True})
    graph.wait_until(lambda: len(set(stamps[-4:]) - {0}) == 4, "four frames in a row with times of their own")
