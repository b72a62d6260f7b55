import pytest
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, Image
from visual_tracker.msg import TargetBoxArray

from support.recordings import BOX, camera_info, image_messages, run, type_store, write_bag
from support.tracker_rig import Rig
from visual_tracker.media.bags.reader import Bag
from visual_tracker.trackers import DEFAULT_TRACKER


def for_rclpy(message, kind):
    return deserialize_message(bytes(type_store().serialize_cdr(message, message.__msgtype__)), kind)


def test_track_on_a_bag_writes_the_messages_that_the_node_publishes(graph, tmp_path):
    pytest.importorskip("rosbags")
    info, images = camera_info(0, barrel=0.2), image_messages()
    bag = write_bag(tmp_path / "run", [info, *images])
    assert run("track", bag, "--box", BOX, "--target-height", 0.4, "--bag", tmp_path / "results") == 0
    with Bag(tmp_path / "results") as results:
        written = [for_rclpy(entry.message, TargetBoxArray) for entry in results.messages(["/tracker/targets"])]

    rig = Rig(graph, {"tracker": DEFAULT_TRACKER, "initial_box": BOX, "target_height": 0.4})
    published, lens = rig.results, rig.connect(CameraInfo, "camera_info")
    for count, (_, image) in enumerate(images, 1):
        lens.publish(for_rclpy(info[1], CameraInfo))
        rig.camera.publish(for_rclpy(image, Image))
        graph.wait_until(lambda count=count: len(published) == count, "a box")

    assert written[-1].targets[0].range > 1
    # The first frames may overtake the calibration. As text, NaN equals NaN.
    assert list(map(repr, written[4:])) == list(map(repr, published[4:]))
