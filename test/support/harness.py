"""Starts the installed nodes as processes and talks to them over DDS.

    node = graph.start("tracker_node", {"initial_box": "10,10,40,40"})
    boxes = graph.record(TargetBoxArray, "tracker/targets")
    camera = graph.publisher(Image, "image")
    graph.wait_until(camera.get_subscription_count, "the tracker to subscribe")

The probe's callbacks and timers run only while a test waits.
"""

import contextlib
import itertools
import os
import signal
import subprocess
import time
from pathlib import Path
from unittest import mock

import rclpy
import yaml
from ament_index_python import get_package_prefix, get_package_share_directory
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor

from visual_tracker.ros.common import domains
from visual_tracker.ros.common.large_frames import profile_environment

EXECUTABLES = Path(get_package_prefix("visual_tracker"), "lib", "visual_tracker")
SHARE = Path(get_package_share_directory("visual_tracker"))
PATIENCE = 60.0
"""Seconds before a wait fails; long, for loaded machines."""

_graph_numbers = itertools.count()


@contextlib.contextmanager
def private_domain():
    """An rclpy context, and an environment for child processes, in a domain on this machine that no other run holds."""
    with domains.private_domain():
        context = rclpy.Context()
        rclpy.init(args=[], context=context)
        # Without the profile, a busy machine delivers large frames late. Only this process keeps it.
        with mock.patch.dict(os.environ, profile_environment(say=print)):
            keeper = rclpy.create_node("keeper", context=context)
        try:
            yield context
        finally:
            keeper.destroy_node()
            context.try_shutdown()


class Process(subprocess.Popen):
    """A child in its own process group, with its output in a file."""

    def __init__(self, command, log_file, environment=None):
        self.log_file = log_file
        with log_file.open("wb") as output:
            super().__init__(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env={**os.environ, "PYTHONUNBUFFERED": "1", **(environment or {})},
                cwd=log_file.parent,
                start_new_session=True,
                # A test run in the background inherits that these are ignored.
                preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGHUP)],
            )

    @property
    def log(self):
        return self.log_file.read_text(errors="replace")

    def interrupt(self):
        """Press Ctrl-C, and return the exit status."""
        if self.poll() is None:
            os.killpg(self.pid, signal.SIGINT)
        try:
            return self.wait(10)
        except subprocess.TimeoutExpired:
            os.killpg(self.pid, signal.SIGKILL)
            return self.wait()


class Graph:
    """Relative names resolve in `namespace`, for the probe `node` and for the nodes that it starts."""

    def __init__(self, context, folder, shows_logs=True):
        """Without `shows_logs`, the nodes' logs are printed only after an error."""
        self._shows_logs = shows_logs
        self.namespace = f"/test_{next(_graph_numbers)}"
        self.node = rclpy.create_node("probe", namespace=self.namespace, context=context)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self._folder = folder
        self._processes = []

    def __enter__(self):
        return self

    def __exit__(self, _, error, __):
        for process in self._processes:
            process.interrupt()
            if self._shows_logs or isinstance(error, Exception):
                print(f"--- {' '.join(process.args)}\n{process.log[-5000:]}")  # shown when the test fails
        self._executor.shutdown()
        self.node.destroy_node()

    def run(self, command, environment=None):
        """Start any command; it is interrupted when the test ends."""
        self._processes.append(Process(command, self._folder / f"process_{len(self._processes)}.log", environment))
        return self._processes[-1]

    def start(self, executable, parameters=None, remap=None, arguments=(), environment=None):
        """Start one of the package's nodes. `arguments` follow --ros-args."""
        command = [EXECUTABLES / executable, "--ros-args", "-r", f"__ns:={self.namespace}", *arguments]
        for name, target in (remap or {}).items():
            command += ["-r", f"{name}:={target}"]
        if parameters:
            file = self._folder / f"parameters_{len(self._processes)}.yaml"
            file.write_text(yaml.safe_dump({"/**": {"ros__parameters": parameters}}))
            command += ["--params-file", file]
        return self.run(command, environment)

    def publisher(self, message_type, topic, qos=10):
        return self.node.create_publisher(message_type, topic, qos)

    def record(self, message_type, topic, qos=1000):
        """A list that grows with the topic's messages."""
        messages = []
        self.node.create_subscription(message_type, topic, messages.append, qos)
        return messages

    def record_from_first(self, message_type, topic, qos=1000):
        """For a node that waits for a subscriber. Subscribing before its publisher is known could miss the start."""
        self.wait_until(lambda: self.node.count_publishers(topic), f"a publisher of {topic}")
        return self.record(message_type, topic, qos)

    def call(self, service_type, name, **fields):
        """The service's response."""
        client = self.node.create_client(service_type, name)
        try:
            self.wait_until(client.service_is_ready, f"the service {name}")
            future = client.call_async(service_type.Request(**fields))
            self.wait_until(future.done, f"a response from {name}")
            return future.result()
        finally:
            self.node.destroy_client(client)

    def wait_until(self, condition, what="a condition", timeout=PATIENCE):
        """Spin until `condition()` is true, and return its value."""
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            assert time.monotonic() < deadline, f"waited {timeout:g} s for {what}"
            self._executor.spin_once(timeout_sec=0.02)
        return value

    def await_delivery(self, publisher):
        assert publisher.wait_for_all_acked(Duration(seconds=PATIENCE))

    def wait_for_log(self, process, text):
        self.wait_until(lambda: process.poll() is not None or text in process.log, f"{text!r} in the log")
        assert text in process.log

    def spin(self, seconds):
        """Let time pass, to show that something does not happen."""
        end = time.monotonic() + seconds
        self.wait_until(lambda: time.monotonic() >= end, timeout=seconds + PATIENCE)
