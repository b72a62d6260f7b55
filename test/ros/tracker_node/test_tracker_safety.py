"""The tracker node when cameras, clocks, trackers and clients misbehave."""

import array
import math
import random
import signal
import struct
import time
import zlib

import cv2
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState, GetState
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from visual_tracker.msg import TargetBox

from support.hooks import running_first
from support.photo_stage import START, render, swaying
from support.tracker_rig import FIRST_STAMP_NS, ON_START, Rig, camera_info, header, is_on
from visual_tracker.media.decoding import ENCODINGS, ImageDecoder, stamp_ns
from visual_tracker.media.drawing import STATE_COLOURS
from visual_tracker.stamps import SECOND


def test_the_watchdog_repeats_lost_until_frames_return(graph):
    rig = Rig(graph, ON_START | {"frame_timeout": 0.2})
    started = time.time_ns()
    rig.show(render(START))
    graph.wait_until(lambda: len(rig.results) >= 3, "the watchdog")
    for result in rig.results[1:]:
        assert (result.targets[0].state, result.primary_id, result.header.frame_id) == (TargetBox.LOST, 1, "optical")
        assert started + 0.2 * SECOND <= stamp_ns(result) <= time.time_ns()
        assert result.targets[0].time_since_seen >= 0.2
    overlay = graph.wait_until(graph.record(Image, "tracker/overlay").copy, "the last frame's overlay")[0]
    assert tuple(ImageDecoder().decode(overlay)[round(START.y + START.height), round(START.x)]) == STATE_COLOURS["LOST"]
    rig.diagnosis(lambda status, values: (status.level, values["state"]) == (DiagnosticStatus.ERROR, "LOST"))
    assert is_on(rig.show(render(START)).targets[0], START)


def test_a_looping_replay_starts_again_from_the_initial_box(graph):
    rig = Rig(graph, ON_START | {"use_sim_time": True})
    for target_id in (1, 2):
        first = rig.show(render(START), FIRST_STAMP_NS)
        assert (first.primary_id, first.targets[0].state) == (target_id, TargetBox.TRACKING)
        assert all(is_on(rig.show(render(swaying(index))).targets[0], swaying(index)) for index in range(45))
    assert rig.set("frame_timeout", 0.05).successful
    graph.wait_until(lambda: rig.results[-1].targets[0].state == TargetBox.LOST, "the watchdog, with no /clock")


def test_a_live_clock_that_jumps_back_does_not_choose_what_is_in_the_initial_box(graph):
    rig = Rig(graph, ON_START)
    for index in range(70):
        rig.show(render(swaying(index)))
    stranger_only = render(None, START)
    assert rig.show(stranger_only, FIRST_STAMP_NS).targets[0].state == TargetBox.LOST
    target = [rig.show(render(swaying(69), START)) for _ in range(20)][-1].targets[0]
    assert (target.id, is_on(target, swaying(69))) == (1, True)


def test_zero_and_repeated_stamps_and_a_new_resolution_are_survived(graph):
    rig = Rig(graph, ON_START)
    for index, stamp in enumerate([0] * 10 + [FIRST_STAMP_NS] * 10):
        target = rig.show(render(swaying(index)), stamp).targets[0]
        assert is_on(target, swaying(index)) or 10 <= index < 19  # The first true stamp is a break in the stream.
    larger = cv2.resize(render(swaying(19)), None, fx=1.5, fy=1.5)
    result = [rig.show(larger) for _ in range(10)][-1]
    assert result.image_width == 480
    assert is_on(result.targets[0], swaying(19).rescaled(1.5, 1.5))


FAULTY_TRACKER = """
from visual_tracker.trackers import Tracker

update = Tracker.update
Tracker.update = lambda self, image, *more, **named: update(self, image, *more, **named) if image.any() else 1 / 0
"""


def test_an_exception_in_a_tracker_loses_the_target_and_not_the_node(graph, tmp_path):
    rig = Rig(graph, ON_START, environment=running_first(FAULTY_TRACKER, tmp_path))
    rig.show(render(START))
    assert rig.show(0 * render()).targets[0].state == TargetBox.LOST
    graph.wait_for_log(rig.node, "ZeroDivisionError")
    assert rig.show(render(START)).targets[0].state == TargetBox.LOST
    assert rig.select(START).success
    assert is_on(rig.show(render(START)).targets[0], START)


def change_state(graph, transition):
    return graph.call(ChangeState, "tracker/change_state", transition=Transition(id=transition)).success


def test_a_lifecycle_manager_can_drive_the_node(graph):
    rig = Rig(graph, ON_START | {"autostart": False}, topic=None)
    assert graph.call(GetState, "tracker/get_state").current_state.id == State.PRIMARY_STATE_UNCONFIGURED
    assert "not active" in rig.select(START).message
    assert not change_state(graph, Transition.TRANSITION_ACTIVATE)
    assert change_state(graph, Transition.TRANSITION_CONFIGURE)
    for _ in range(2):
        assert change_state(graph, Transition.TRANSITION_ACTIVATE)
        rig.plug_in()
        assert (rig.show(render(START)).primary_id, is_on(rig.results[-1].targets[0], START)) == (1, True)
        assert change_state(graph, Transition.TRANSITION_DEACTIVATE)
        graph.wait_until(lambda: rig.results[-1].targets[0].state == TargetBox.LOST, "a last word of LOST")
        graph.wait_until(lambda: not rig.camera.get_subscription_count(), "the node to let go of the camera")
    for transition in (Transition.TRANSITION_CLEANUP, Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
        assert change_state(graph, transition)
    rig.plug_in()
    assert rig.show(render(START)).primary_id == 2
    assert change_state(graph, Transition.TRANSITION_ACTIVE_SHUTDOWN)
    assert rig.node.interrupt() == 0


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGHUP])
def test_ending_leaves_lost_as_the_last_word_and_no_traceback(graph, ending):
    rig = Rig(graph, ON_START)
    assert graph.call(GetState, "tracker/get_state").current_state.id == State.PRIMARY_STATE_ACTIVE
    rig.show(render(START))
    rig.node.send_signal(ending)
    assert rig.node.wait(60) == 0
    assert "Traceback" not in rig.node.log
    graph.wait_until(lambda: rig.results[-1].targets[0].state == TargetBox.LOST, "a last word of LOST")


THREAD_REPORT = """
import atexit, os

for name in [name for name in os.environ if "THREADS" in name]:
    del os.environ[name]

@atexit.register
def report():
    import cv2, threadpoolctl
    print("threads:", {cv2.getNumThreads(), *(pool["num_threads"] for pool in threadpoolctl.threadpool_info())})
"""


def test_opencv_and_blas_keep_to_one_thread(graph, tmp_path):
    pytest.importorskip("threadpoolctl")
    rig = Rig(graph, ON_START, environment=running_first(THREAD_REPORT, tmp_path))
    rig.show(render(START))
    rig.node.interrupt()
    assert "threads: {1}" in rig.node.log


def malformed_image(generator):
    """Sizes and data that disagree, or a header that no camera sends."""
    width, height = (generator.choice([0, 1, 2, 3, 16, 8193, 2**32 - 1]) for _ in range(2))
    step = generator.choice([0, 1, width, min(6 * width, 2**32 - 1), 2**32 - 1])
    size = min(step * height, 600) - generator.randrange(1, 9)
    return Image(
        width=width,
        height=height,
        step=step,
        encoding=generator.choice([*ENCODINGS, "", "32FC1", "jpeg", "%s{0}\n", "é" * 300]),
        is_bigendian=generator.randrange(3),
        data=array.array("B", generator.randbytes(max(size, 0))),
    )


def malformed_file(generator, files):
    content = generator.choice(files)
    content = generator.choice([content[: generator.randrange(60)], generator.randbytes(40), huge_png()])
    kind = generator.choice(["", "jpeg", "png", "bayer_rggb8; png compressed", "32FC1; compressedDepth", "h264"])
    return CompressedImage(format=kind, data=array.array("B", content))


def huge_png():
    """A few bytes that claim to be 30000 pixels square."""
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", 30000, 30000, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(bytes(99))]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def malformed_request(rig, generator):
    if generator.random() < 0.1:
        return rig.remove(generator.randrange(2, 2**32))
    fields, stamp = START._asdict(), 0
    if generator.random() < 0.2:
        stamp = generator.choice([-1, 1]) * generator.randrange(2000 * SECOND, 2**31 * SECOND)
    else:
        fields[generator.choice(START._fields)] = generator.choice([math.nan, math.inf, -math.inf, -3e38, -400.0])
    return rig.select(fields.values(), stamp, add=generator.random() < 0.5)


def odd_camera_info(generator):
    info, extremes = camera_info(), [0.0, -1.0, 1e-300, 1e300, math.nan, math.inf, 50.0]
    info.d = generator.choices(extremes, k=generator.choice([0, 4, 5, 8, 20]))
    info.k[generator.randrange(9)] = generator.choice(extremes)
    info.distortion_model = generator.choice(["", "plumb_bob", "rational_polynomial", "equidistant"])
    info.binning_x, info.roi.width = generator.choices([0, 0, 0, 1, 2**32 - 1], k=2)
    return info


def test_ten_thousand_malformed_images_and_requests_leave_the_node_tracking(graph):
    generator, image = random.Random(0), render(START)
    files = [cv2.imencode(suffix, image)[1].tobytes() for suffix in (".jpg", ".png", ".bmp", ".tiff")]
    rig = Rig(graph, ON_START | {"target_height": 1.0})
    info, depth = rig.connect(CameraInfo, "camera_info"), rig.connect(Image, "depth")
    rig.show(image)
    for index in range(5000):
        if index == 3000:
            assert rig.set("image_transport", "compressed").successful
            rig.plug_in("image/compressed")
        message = malformed_image(generator) if index < 3000 else malformed_file(generator, files)
        rig.camera.publish(message)
        response = malformed_request(rig, generator)
        assert not response.success
        assert response.message
        if index % 25 == 0:
            info.publish(odd_camera_info(generator))
            if index > 2500:
                message = malformed_image(generator)
                message.header = header(rig.stamp_ns)
                depth.publish(message)
            assert is_on(rig.show(image).targets[0], START)
    rig.diagnosis(lambda _, values: int(values["frames malformed"]) > 4500)
    assert (rig.show(image).primary_id, is_on(rig.results[-1].targets[0], START)) == (1, True)
    assert "Traceback" not in rig.node.log
    # The node's own lines. libpng and some releases of OpenCV also print, for each damaged file.
    assert rig.node.log.count(".tracker]") < 50
