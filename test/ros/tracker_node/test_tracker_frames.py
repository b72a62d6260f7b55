"""How frames reach the tracker node, and what it answers."""

import array
import functools
import shlex
from pathlib import Path

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image
from visual_tracker.msg import TargetBox

from support.camera_encodings import encoded, image_message
from support.hooks import running_first
from support.photo_stage import SIZE, START, render, swaying
from support.tracker_rig import FIRST_STAMP_NS, ON_START, PERIOD_NS, Rig, box_of, is_on
from visual_tracker.media.decoding import ImageDecoder, stamp_ns
from visual_tracker.media.drawing import STATE_COLOURS

BEST_EFFORT = qos_profile_sensor_data


def show_until_answered(rig, image):
    """For cameras that may lose a frame."""
    before = len(rig.results)
    timer = rig.graph.node.create_timer(0.1, lambda: rig.send(image))
    rig.graph.wait_until(lambda: rig.results[before:], "an answer")
    rig.graph.node.destroy_timer(timer)
    return rig.results[-1]


@pytest.mark.parametrize("qos", [10, BEST_EFFORT], ids=["reliable", "best effort"])
def test_each_frame_is_answered_under_its_own_header(graph, qos):
    rig = Rig(graph, ON_START, qos=qos)
    for index in range(40):
        result = rig.show(render(swaying(index)))
        assert is_on(result.targets[0], swaying(index))
    assert (result.header.frame_id, result.image_width, result.image_height) == ("optical", *SIZE)
    assert (result.primary_id, result.targets[0].id, len(rig.results)) == (1, 1, 40)
    assert np.isnan([result.targets[0].yaw, result.targets[0].range]).all()
    graph.wait_until(lambda: len(rig.interference) == 40, "the interference of every frame")
    assert [status.header for status in rig.interference] == [result.header for result in rig.results]
    assert rig.interference[-1].statuses[0].id == 1


@pytest.mark.parametrize(
    ("parameters", "remap"),
    [({"image_transport": "compressed"}, "front/image_raw"), ({}, "front/image_raw/compressed")],
    ids=["by parameter", "by name"],
)
def test_compressed_frames_come_from_under_the_remapped_topic(graph, parameters, remap):
    rig = Rig(graph, ON_START | parameters, topic="front/image_raw/compressed", remap={"image": remap})
    assert all(is_on(rig.show(render(swaying(index))).targets[0], swaying(index)) for index in range(20))


def test_a_camera_that_is_late_or_replaced_is_matched(graph):
    rig = Rig(graph, ON_START, topic=None)
    for qos in (BEST_EFFORT, 10, BEST_EFFORT):
        rig.plug_in(qos=qos)
        wanted = rig.camera.qos_profile.reliability
        graph.wait_until(
            lambda wanted=wanted: (
                [info.qos_profile.reliability for info in graph.node.get_subscriptions_info_by_topic("image")]
                == [wanted]
            ),
            "the subscription to match",
        )
        assert is_on(show_until_answered(rig, render(START)).targets[0], START)


def test_silence_is_explained(graph):
    rig = Rig(graph, {"reliability": "reliable"}, topic=None)
    graph.publisher(Image, "front/image_raw")
    status = rig.diagnosis(lambda status, _: f"{graph.namespace}/front/image_raw" in status.message)
    assert status.level == DiagnosticStatus.ERROR
    graph.wait_for_log(rig.node, "Remap 'image'")
    graph.publisher(Image, "image", BEST_EFFORT)
    graph.wait_for_log(rig.node, "Set reliability to auto")


def test_missing_best_effort_frames_are_counted_and_the_cure_is_logged(graph):
    rig, image = Rig(graph, qos=BEST_EFFORT), render()
    for step in [1] * 10 + [4] * 10:
        rig.show(image, rig.stamp_ns + step * PERIOD_NS)
    graph.wait_for_log(rig.node, "are missing")
    (line,) = (line for line in rig.node.log.splitlines() if "are missing" in line)
    _, setting = shlex.split(line[line.index("export ") :])
    variable, profile = setting.split("=")
    assert variable.endswith("_DEFAULT_PROFILES_FILE")
    assert "segment_size" in Path(profile).read_text()
    rig.diagnosis(lambda _, values: values["frames missing"] == "30")


SLOW_TRACKER = """
import os, time
from visual_tracker.targets import TargetSet

def held_up(self, *arguments, update=TargetSet.update, **named):
    while os.path.exists("hold"):
        print("held up")
        time.sleep(0.05)
    return update(self, *arguments, **named)

TargetSet.update = held_up
"""


def test_the_newest_frame_wins_when_frames_come_too_fast(graph, tmp_path):
    rig = Rig(graph, ON_START, environment=running_first(SLOW_TRACKER, tmp_path))
    image = render(START, size=(160, 160))
    for _ in range(8):
        rig.show(image)
    (tmp_path / "hold").touch()
    rig.send(image)
    graph.wait_for_log(rig.node, "held up")
    for _ in range(50):
        rig.send(image)
    graph.await_delivery(rig.camera)
    (tmp_path / "hold").unlink()
    rig.answer()
    assert [(stamp_ns(result) - FIRST_STAMP_NS) // PERIOD_NS for result in rig.results] == [*range(9), 58]
    rig.diagnosis(lambda _, values: int(values["frames skipped"]) + int(values["frames missing"]) == 49)


ENCODERS = {
    **{name: functools.partial(encoded, encoding=name) for name in ("yuyv", "nv21", "bayer_rggb8", "mono8", "mono16")},
    "grey as three channels": lambda image: encoded(image[..., [1, 1, 1]], "rgb8"),
    "padded": lambda image: image_message(np.pad(image.reshape(SIZE[1], -1), ((0, 0), (0, 7))), "bgr8", SIZE),
}


def test_the_encodings_that_cameras_send_are_tracked(graph):
    rig = Rig(graph)
    for name, encode in ENCODERS.items():
        rig.show(encode(render(START)))
        assert rig.select(START).success
        target = [rig.show(encode(render(swaying(index)))) for index in range(25)][-1].targets[0]
        assert is_on(target, swaying(24)), name


def test_malformed_and_oversized_frames_are_dropped_with_one_warning(graph):
    rig = Rig(graph, ON_START)
    rig.show(render(START))
    for count in range(1, 4):
        rig.send(Image(width=320, height=240, encoding="bgr8", step=960, data=array.array("B", bytes(count))))
        assert not rig.remove(99).success
    graph.wait_for_log(rig.node, "needs 230400 bytes")
    rig.send(image_message(np.zeros((2, 9000), np.uint8), "mono8"))
    rig.diagnosis(lambda status, _: "9000x2" in status.message)
    assert is_on(rig.show(render(START)).targets[0], START)
    assert (len(rig.results), rig.node.log.count("malformed")) == (2, 1)


def test_the_overlay_shows_the_box_on_the_frame(graph):
    rig, image = Rig(graph, ON_START), render(START)
    rig.show(image)
    raw, jpeg = graph.record(Image, "tracker/overlay"), graph.record(CompressedImage, "tracker/overlay/compressed")
    graph.wait_until(lambda: rig.show(image) and raw and jpeg, "both overlays")
    for overlay in (raw[0], jpeg[0]):
        (result,) = (result for result in rig.results if result.header == overlay.header)
        picture, box = ImageDecoder().decode(overlay).astype(int), box_of(result.targets[0])
        assert result.targets[0].state == TargetBox.TRACKING
        assert np.abs(picture[round(box.centre[1]), round(box.x)] - STATE_COLOURS["TRACKING"]).max() < 90
        assert np.abs(picture[160:] - image[160:]).mean() < 5
