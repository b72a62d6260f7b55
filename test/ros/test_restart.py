"""The test world, with a detector, detection_bridge, tracker_node and follow_node in a loop over DDS."""

import math
import time

import pytest
from geometry_msgs.msg import Twist
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from vision_msgs.msg import Detection2DArray
from visual_tracker.msg import TargetBox, TargetBoxArray

from support.detector import detections_message
from support.tracker_rig import box_of
from support.world import Clothes, Person, World
from support.world.chain import EPOCH_NS
from support.world.nodes import OWN_TRANSFORMS, camera_messages
from support.world.robot import CAMERA_FRAME
from visual_tracker.stamps import SECOND
from visual_tracker.vision.boxes import overlap

RATE, DISTANCE = 10, 2.5


class Robot:
    """Simulated time waits for each frame's command."""

    def __init__(self, graph, world, target_file):
        self.graph, self.world = graph, world
        self._tracking = {"target_height": 1.7, "frame_timeout": 60, "use_sim_time": True, "target_file": target_file}
        self.results, self._commands = graph.record(TargetBoxArray, "tracker/targets"), graph.record(Twist, "cmd_vel")
        self._clock, self._detector = (
            graph.publisher(Clock, "/clock"),
            graph.publisher(Detection2DArray, "detections"),
        )
        self._infos, self._images = graph.publisher(CameraInfo, "camera_info"), graph.publisher(Image, "image")
        following = {"timeout": 10, "use_sim_time": True, "distance": DISTANCE}
        graph.start("follow_node", following, {"targets": "tracker/targets"} | OWN_TRANSFORMS)

    def start_tracker_and_bridge(self):
        self.tracker = self.graph.start("tracker_node", self._tracking, OWN_TRANSFORMS)
        self.bridge = self.graph.start("detection_bridge", {"class_id": "person", "choose": "nearest"})
        self.graph.wait_for_log(self.tracker, "Listening to")
        self.graph.wait_for_log(self.bridge, "Waiting for")

    def step(self):
        """The people's truths, and the primary target if it is claimed."""
        view, stamp = self.world.view(), Time(nanoseconds=EPOCH_NS + round(self.world.time * SECOND)).to_msg()
        header = Header(stamp=stamp, frame_id=CAMERA_FRAME)
        info, _, image = camera_messages(self.world.sensor, view, header, False)
        self._clock.publish(Clock(clock=stamp))
        self._commands.clear()
        while not (self.results and self.results[-1].header.stamp == stamp):  # A new node may miss the first frames.
            self._infos.publish(info)
            self._images.publish(image)
            self._wait_a_while(lambda: self.results and self.results[-1].header.stamp == stamp)
        self.graph.wait_until(lambda: self._commands, "a command")
        self._detector.publish(
            detections_message(header, [("person", 0.9, each.box) for each in view.truths if each.pixels])
        )
        command = self._commands[-1]
        self.world.robot.command(command.linear.x, command.angular.z)
        self.world.advance(1 / RATE)
        return view.truths, next(
            (box_of(each) for each in self.results[-1].targets if each.state != TargetBox.LOST), None
        )

    def _wait_a_while(self, condition):
        assert self.tracker.poll() is None
        end = time.monotonic() + 3
        self.graph.wait_until(lambda: condition() or time.monotonic() > end)


def test_killed_while_a_stranger_stands_nearer_the_robot_resumes_with_the_right_person(graph, tmp_path):
    target = Person([(0, 3.6, 0.2), (10, 3.6, 0.2), (12, 5.2, 0.9), (30, 5.2, 0.9)])
    dressed = Clothes(shirt=(170, 120, 40), trousers=(50, 50, 50), pattern="stripes")
    stranger = Person([(0, 3.8, -5), (10, 3.8, -5), (12, 3.8, -0.6)], dressed, facing=90)
    world, file = World([target, stranger]), tmp_path / "target"
    robot = Robot(graph, world, str(file))
    robot.start_tracker_and_bridge()
    graph.wait_until(lambda: robot.step()[1], "the bridge to choose")
    for _ in range(2 * RATE):
        robot.step()
    graph.wait_until(file.exists, "the file")

    for node in (robot.tracker, robot.bridge):
        node.kill()
        node.wait()
    world.robot.command(0, 0)
    while world.time < 13:
        world.advance(1 / RATE)
    robot.start_tracker_and_bridge()
    steps = [robot.step() for _ in range(6 * RATE)]

    (first, other), claim = steps[0]
    assert other.pixels > first.pixels > 0
    assert other.distance < first.distance - 1
    assert claim is None
    assert all(overlap(claim, truths[0].box) > 0.4 for truths, claim in steps if claim)
    assert {result.primary_id for result in robot.results[-len(steps) :]} == {1}
    last = steps[-1][0][0]
    assert abs(last.bearing) < math.radians(3)
    assert last.range == pytest.approx(DISTANCE, rel=0.15)
