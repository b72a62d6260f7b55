"""The node's outputs in the world frame, and `track --world-frame` on a bag of the same messages."""

import csv
import math

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Odometry
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CameraInfo
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from support.recordings import run, type_store, write_bag
from support.tracker_rig import Rig
from support.world import Person, World
from support.world.chain import EPOCH_NS
from support.world.messages import header, tf_message
from support.world.nodes import OWN_TRANSFORMS, ROS_MESSAGES, Broadcaster, camera_messages
from support.world.robot import CAMERA_FRAME
from visual_tracker.cli.track.results import WORLD_COLUMNS
from visual_tracker.media.decoding import stamp_ns
from visual_tracker.stamps import SECOND

PERIOD_NS = SECOND // 15


class Scene:
    """A walker, seen from a base that turns. Transforms are stamped a little before their frames, and so are late."""

    def __init__(self, count=16):
        world = World([Person([(0, 3, 0), (2, 3, 1.5)])])
        world.robot.command(0.2, 0.3)
        self.box, self.fixed, self.frames = (
            ",".join(str(round(side)) for side in world.view().truths[0].box),
            world.robot.fixed_links(),
            [],
        )
        self.earlier = world.robot.moving_links(), EPOCH_NS - PERIOD_NS
        for stamp in range(EPOCH_NS, EPOCH_NS + count * PERIOD_NS, PERIOD_NS):
            moving = world.robot.moving_links(), stamp - PERIOD_NS // 4
            world.advance(1 / 60)
            view = world.view()
            info, _, image = camera_messages(world.sensor, view, header(stamp, CAMERA_FRAME, ROS_MESSAGES), False)
            self.frames.append((moving, info, image))
            self.last_place = view.truths[0].place
            world.advance(3 / 60)

    def track(self, folder, frame="odom"):
        """The world columns of `track` on a bag of it."""
        entries = [
            ("/tf_static", tf_message(self.fixed, 0, ROS_MESSAGES)),
            ("/tf", tf_message(*self.earlier, ROS_MESSAGES)),
        ]
        for moving, info, image in self.frames:
            entries += [("/tf", tf_message(*moving, ROS_MESSAGES)), ("/camera_info", info), ("/image", image)]
        bag, out = (
            write_bag(folder / "run", [(topic, for_rosbags(entry)) for topic, entry in entries]),
            folder / "out.csv",
        )
        assert run("track", bag, "--box", self.box, "--target-height", 1.7, "--world-frame", frame, "--out", out) == 0
        rows = csv.DictReader(out.read_text().splitlines())
        return np.array([[float(row[name]) for name in WORLD_COLUMNS] for row in rows])


def for_rosbags(message):
    kind = type(message)
    return type_store().deserialize_cdr(
        serialize_message(message), f"{kind.__module__.split('.')[0]}/msg/{kind.__name__}"
    )


def test_the_node_publishes_the_target_in_the_world_and_track_equals_it(graph, tmp_path):
    scene = Scene()
    odometry, markers = graph.record(Odometry, "tracker/odometry"), graph.record(MarkerArray, "tracker/markers")
    rig = Rig(graph, {"target_height": 1.7}, remap=OWN_TRANSFORMS)
    lens, broadcaster, frames = (
        rig.connect(CameraInfo, "camera_info"),
        Broadcaster(graph),
        graph.record(TFMessage, "tf"),
    )
    lens.publish(scene.frames[0][1])
    graph.await_delivery(lens)
    broadcaster.send(scene.fixed)
    broadcaster.send(*scene.earlier)
    assert rig.select(scene.box.split(",")).success
    for count, (moving, _, image) in enumerate(scene.frames, 1):
        broadcaster.send(*moving)
        rig.remove(9)  # Its answer shows that the node has what was sent before.
        rig.camera.publish(image)
        graph.wait_until(lambda count=count: len(odometry) == count, "the odometry")

    last, name = odometry[-1], f"{graph.namespace[1:]}/tracker/target_1"
    place = last.pose.pose.position
    assert (last.header.frame_id, last.child_frame_id, stamp_ns(last)) == ("odom", name, stamp_ns(image))
    assert math.dist((place.x, place.y), scene.last_place) < 0.35
    assert 0 < last.pose.covariance[7] < last.pose.covariance[0] < 0.2  # Range is less certain than bearing.
    graph.wait_until(lambda: [entry.transform.translation.x for entry in frames[-1].transforms] == [place.x], "a frame")
    graph.wait_until(lambda: markers and {"trail", "uncertainty"} <= {one.ns for one in markers[-1].markers}, "markers")
    rig.diagnosis(lambda _, values: values["world frame"] == "odom")

    vectors = [(each.pose.pose.position, each.twist.twist.linear) for each in odometry]
    published = [[getattr(vector, axis) for vector in pair for axis in "xyz"] for pair in vectors]
    assert scene.track(tmp_path) == pytest.approx(np.array(published), abs=1e-5)


def test_diagnostics_say_what_is_missing_and_the_box_does_not_wait(graph):
    scene = Scene(3)
    rig = Rig(graph, {"initial_box": scene.box, "use_arrival_time": True}, remap=OWN_TRANSFORMS)
    rig.camera.publish(scene.frames[0][2])
    rig.diagnosis(
        lambda status, values: status.level == DiagnosticStatus.OK and "no transforms" in values["world frame"]
    )
    broadcaster = Broadcaster(graph)
    broadcaster.send(scene.fixed)
    broadcaster.send(*scene.earlier)
    rig.remove(9)
    rig.camera.publish(scene.frames[1][2])
    rig.diagnosis(lambda status, _: status.level == DiagnosticStatus.WARN and "ends before" in status.message)
    assert [len(result.targets) for result in rig.results] == [1, 1]


@pytest.mark.parametrize("fault", ["no transform links", "two parents", "jumped"])
def test_a_fault_in_a_bag_gives_nan_and_the_cause(tmp_path, capsys, fault):
    scene = Scene(4)
    if fault == "two parents":
        scene.fixed.append(("base_link", CAMERA_FRAME, np.eye(4)))
    if fault == "jumped":
        scene.frames[-1][2].header.stamp.sec += 60
    columns = scene.track(tmp_path, "map" if fault == "no transform links" else "odom")
    assert np.isnan(columns[-1]).all()
    assert np.isfinite(columns[0]).all() == (fault == "jumped")
    assert fault in capsys.readouterr().err


def test_world_frame_needs_a_bag_with_transforms(capsys):
    assert run("track", "demo", "--world-frame", "odom") != 0
    assert "needs a bag with /tf" in capsys.readouterr().err
