"""Code that runs in a node's process before the node's own, to stage a fault or to take timing out of a test."""

import os

LOCKSTEP = """
import itertools, sys, threading

if any(word.endswith("camera_node") for word in sys.orig_argv):
    from rclpy.time import Time
    from std_msgs.msg import Header
    from visual_tracker.msg import TargetBoxArray
    from visual_tracker.ros.camera_node.node import CameraNode

    answered, numbers, read = threading.Semaphore(0), itertools.count(), CameraNode._read

    def listen_and_read(self):
        self.create_subscription(TargetBoxArray, "tracker/targets", lambda _: answered.release(), 10)
        read(self)

    def publish_and_wait(self, image):
        self._outputs.publish(image, Header(stamp=Time(seconds=1000 + next(numbers) / 30).to_msg()))
        answered.acquire(timeout=5)  # The first answer may go out before this node is discovered.

    CameraNode._read, CameraNode._publish = listen_and_read, publish_and_wait
"""
"""camera_node stamps a recording at 30 Hz and waits for each answer, so that a busy machine skips no frame."""


def running_first(code, folder):
    """An environment in which Python runs this code before the node's."""
    (folder / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": f"{folder}{os.pathsep}{os.environ['PYTHONPATH']}"}
