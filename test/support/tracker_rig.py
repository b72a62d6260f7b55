"""The installed tracker node, with a camera that shows it one frame at a time."""

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header
from visual_tracker.msg import InterferenceStatusArray, TargetBox, TargetBoxArray
from visual_tracker.srv import RemoveTarget, SetTarget

from support.photo_stage import SIZE, START
from visual_tracker.media.decoding import stamp_ns
from visual_tracker.ros.common.image_messages import jpeg_message, raw_message
from visual_tracker.stamps import SECOND
from visual_tracker.vision.boxes import Box, overlap

PERIOD_NS = SECOND // 30
FIRST_STAMP_NS = 1000 * SECOND
FOCAL_LENGTH = 300.0
ON_START = {"initial_box": list(START)}
PATIENT = {"frame_timeout": 60.0}
"""Keeps the watchdog quiet on a loaded machine."""


class Rig:
    def __init__(self, graph, parameters=None, *, topic="image", qos=10, **start_options):
        """With `topic=None` there is no camera until `plug_in`."""
        self.graph = graph
        self.results = graph.record(TargetBoxArray, "tracker/targets")
        self.interference = graph.record(InterferenceStatusArray, "tracker/interference")
        self._diagnostics = graph.record(DiagnosticArray, "/diagnostics")
        self.stamp_ns = FIRST_STAMP_NS - PERIOD_NS
        self.camera = None
        self._clients = {}
        self.node = graph.start("tracker_node", PATIENT | (parameters or {}), **start_options)
        if topic:
            self.plug_in(topic, qos)
        self.remove(2**32 - 1)  # An answer shows that the node has discovered this one.

    def plug_in(self, topic="image", qos=10):
        """Replace the camera."""
        if self.camera:
            self.graph.node.destroy_publisher(self.camera)
        self.camera = self.connect(CompressedImage if topic.endswith("/compressed") else Image, topic, qos)

    def connect(self, message_type, topic, qos=10):
        """A publisher that the node listens to."""
        publisher = self.graph.publisher(message_type, topic, qos)
        self.graph.wait_until(publisher.get_subscription_count, f"a subscriber to {topic}")
        self.remove(2**32 - 1)
        return publisher

    def send(self, frame, stamp=None):
        """Publish pixels or a message, one period after the last unless `stamp` gives the nanoseconds."""
        self.stamp_ns = self.stamp_ns + PERIOD_NS if stamp is None else stamp
        if isinstance(frame, np.ndarray):
            frame = (raw_message if self.camera.msg_type is Image else jpeg_message)(frame, Header())
        frame.header = header(self.stamp_ns)
        self.camera.publish(frame)

    def show(self, frame, stamp=None):
        """Send a frame, and return the answer to it."""
        before = len(self.results)
        self.send(frame, stamp)
        return self.answer(before)

    def answer(self, after=0):
        """The result for the last frame sent."""
        return self.graph.wait_until(
            lambda: next((result for result in self.results[after:] if stamp_ns(result) == self.stamp_ns), None),
            "an answer to the frame",
        )

    def select(self, box, stamp=0, add=False):
        fields = dict(zip(Box._fields, map(float, box), strict=True))
        return self._call(SetTarget, "tracker/set_target", stamp=header(stamp).stamp, add=add, **fields)

    def remove(self, target_id=0):
        return self._call(RemoveTarget, "tracker/remove_target", id=target_id)

    def set(self, name, value):
        parameter = Parameter(name, value=value).to_parameter_msg()
        return self._call(SetParameters, "tracker/set_parameters", parameters=[parameter]).results[0]

    def diagnosis(self, condition):
        """Wait for a status that meets `condition(status, values by name)`. One on its way may be out of date."""
        self._diagnostics.clear()

        def find():
            for message in self._diagnostics:
                (status,) = message.status
                values = {pair.key: pair.value for pair in status.values}
                if status.name.startswith(f"{self.graph.namespace[1:]}/") and condition(status, values):
                    return status
            return None

        return self.graph.wait_until(find, "a diagnostic status")

    def _call(self, service_type, name, **fields):
        """Keeps its clients, as discovering a new one takes far longer than a call."""
        if name not in self._clients:
            self._clients[name] = self.graph.node.create_client(service_type, name)
        self.graph.wait_until(self._clients[name].service_is_ready, f"the service {name}")
        future = self._clients[name].call_async(service_type.Request(**fields))
        self.graph.wait_until(future.done, f"a response from {name}")
        return future.result()


def header(nanoseconds):
    return Header(stamp=Time(sec=nanoseconds // SECOND, nanosec=nanoseconds % SECOND), frame_id="optical")


def box_of(target):
    return Box(target.x, target.y, target.width, target.height)


def is_on(target, box):
    """Whether the target is claimed, and in the right place."""
    return target.state != TargetBox.LOST and overlap(box_of(target), box) > 0.6


def camera_info(size=SIZE):
    k = [FOCAL_LENGTH, 0.0, (size[0] - 1) / 2, 0.0, FOCAL_LENGTH, (size[1] - 1) / 2, 0.0, 0.0, 1.0]
    return CameraInfo(width=size[0], height=size[1], k=k, distortion_model="plumb_bob", d=[0.0] * 5)
