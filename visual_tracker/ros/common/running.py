"""The one way to run a node: until Ctrl-C or the closing of its terminal, which end it quietly with status 0."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Callable

import rclpy
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.signals import SignalHandlerOptions

from visual_tracker.media.urls import without_secrets
from visual_tracker.ros.common.sim_time import ClockReadingExecutor

SIGNAL_PERIOD = 0.25
"""Seconds. Python handles a signal only once the executor's wait returns."""

LAST_WORD_WAIT = 0.25
"""Seconds, at most."""


def run_node(create_node: Callable[[], Node]) -> int:
    """Create a node, spin it, and return the exit status.

    A node may publish a last message in a method `close`; rclpy calls `destroy_node` even on one that failed to start.
    A callback ends the node with `sys.exit`. ValueError and OSError become one line and status 1.
    """
    stop = threading.Event()
    endings = [signal.SIGINT, signal.SIGTERM, signal.SIGQUIT]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        endings.append(signal.SIGHUP)
    for number in endings:
        signal.signal(number, lambda *_: stop.set())
    try:
        _start_ros()
        _spin(create_node(), stop)
    except (ValueError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    finally:
        # Under `ros2 launch` a second Ctrl-C follows the first, and must not kill Python as it exits.
        for number in endings:
            signal.signal(number, signal.SIG_IGN)
        rclpy.try_shutdown()
    return 0


def await_delivery(publisher: Publisher) -> None:
    """Call this after a last message. A subscriber drops what arrives after the news that its publisher has gone."""
    publisher.wait_for_all_acked(Duration(seconds=LAST_WORD_WAIT))


def _start_ros() -> None:
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except (RuntimeError, ValueError) as error:
        reason = without_secrets(" ".join(str(error).split()))  # It quotes the command line.
        if "same type" in str(error):
            reason = f"ROS refuses a list that mixes integers and floats; write [1.0, 2.5], not [1, 2.5]. {reason}"
        raise ValueError(reason) from None


def _spin(node: Node, stop: threading.Event) -> None:
    executor = ClockReadingExecutor()
    executor.add_node(node)
    try:
        while not stop.is_set():
            executor.spin_once(timeout_sec=SIGNAL_PERIOD)
    finally:
        if hasattr(node, "close"):
            node.close()
        node.destroy_node()
        executor.shutdown(timeout_sec=0)
