import pytest
from geometry_msgs.msg import Twist, TwistStamped
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from test_steering import boxes
from visual_tracker.msg import TargetBoxArray


def feed(graph, period=0.05, **fields):
    """Publishes a fresh result each period, until the timer that it returns is cancelled."""
    publisher, message = graph.publisher(TargetBoxArray, "targets"), boxes(**fields)

    def publish():
        message.header.stamp = graph.node.get_clock().now().to_msg()
        publisher.publish(message)

    return graph.node.create_timer(period, publish)


def test_it_stops_when_results_do(graph):
    commands = graph.record(Twist, "cmd_vel")
    node, timer = graph.start("follow_node"), feed(graph, range=9.0)
    graph.wait_until(lambda: commands and commands[-1].linear.x == 0.5, "full speed")
    timer.cancel()
    graph.wait_until(lambda: commands[-2:] == [Twist()] * 2, "a stop, repeated")
    assert f"no results on {graph.namespace}/targets" in node.log


def test_limits_change_while_it_runs_and_its_last_word_is_stop(graph):
    commands = graph.record(TwistStamped, "cmd_vel")
    node = graph.start("follow_node", {"stamped": True, "max_speed": 1, "timeout": 10, "max_age": 10})
    feed(graph, range=9.0)
    graph.wait_until(lambda: commands and commands[-1].twist.linear.x == 1, "full speed")
    assert commands[-1].header.frame_id == "base_link"

    changes = ("max_speed", 0.25), ("max_speed", -1), ("max_speed", "fast"), ("stamped", False)
    parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in changes]
    results = graph.call(SetParameters, "follow/set_parameters", parameters=parameters).results
    assert [result.successful for result in results] == [True, False, False, False]
    assert "max_speed must be a number from 0 to 20" in results[2].reason
    graph.wait_until(lambda: commands[-1].twist.linear.x == 0.25, "the new limit")

    assert node.interrupt() == 0
    graph.wait_until(lambda: commands[-1].twist == Twist(), "a stop")


@pytest.mark.parametrize("speed", [-0.2, "0,2"])
def test_it_does_not_start_with_a_bad_limit(graph, speed):
    node = graph.start("follow_node", {"max_speed": speed})
    assert node.wait(60) == 1
    assert f"max_speed must be a number from 0 to 20; got {speed!r}" in node.log


def test_it_matches_a_base_that_takes_twist_stamped_and_says_when_there_is_none(graph):
    node = graph.start("follow_node", {"timeout": 10, "max_age": 10})
    feed(graph, range=9.0)
    graph.wait_for_log(node, f"following, but nothing subscribes to {graph.namespace}/cmd_vel")
    commands = graph.record(TwistStamped, "cmd_vel")
    graph.wait_until(lambda: commands and commands[-1].twist.linear.x == 0.5, "full speed")


def test_a_type_that_was_given_is_kept_and_the_mismatch_is_named(graph):
    graph.record(TwistStamped, "cmd_vel")
    node = graph.start("follow_node", {"stamped": False, "timeout": 10, "max_age": 10})
    feed(graph, range=9.0)
    graph.wait_for_log(node, "takes geometry_msgs/msg/TwistStamped")


def test_a_slow_camera_is_refused_with_the_cause(graph):
    node = graph.start("follow_node", {"timeout": 0.05, "max_age": 10})
    feed(graph, period=0.4, range=9.0)
    graph.wait_for_log(node, "results come more than timeout, 0.05 s, apart")
