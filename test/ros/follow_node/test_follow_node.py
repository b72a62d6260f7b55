import pytest
from geometry_msgs.msg import Twist, TwistStamped
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from test_steering import boxes
from visual_tracker.msg import TargetBoxArray


def feed(graph, **fields):
    """Publishes a fresh result twenty times a second, until the timer that it returns is cancelled."""
    publisher, message = graph.publisher(TargetBoxArray, "targets"), boxes(**fields)

    def publish():
        message.header.stamp = graph.node.get_clock().now().to_msg()
        publisher.publish(message)

    return graph.node.create_timer(0.05, publish)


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
