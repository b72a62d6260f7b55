import contextlib
import http.server
import socket
import threading
import time

import cv2
import numpy as np
import pytest
from rcl_interfaces.msg import ParameterEvent
from rcl_interfaces.srv import GetParameters
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from test_calibration import CALIBRATION

from visual_tracker.media.decoding import ImageDecoder, stamp_ns
from visual_tracker.media.video import VideoWriter

LEVELS = [20, 60, 100, 140, 180]
PASSWORD = "hunter2"
BEST_EFFORT = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)


def plain(level):
    return np.full((48, 64, 3), level, np.uint8)


def levels(messages):
    return [ImageDecoder().decode(message).mean() for message in messages]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "frames").mkdir()
    for number, level in enumerate(LEVELS, 8):
        cv2.imwrite(str(tmp_path / f"frames/{number}.png"), plain(level))
    return tmp_path / "frames"


class Stream(http.server.ThreadingHTTPServer):
    """An MJPEG camera on this machine. It sends plain frames of `level`, and hangs up while that is None."""

    level = None

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.server.level else 503)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with contextlib.suppress(OSError):
                while level := self.server.level:
                    jpeg = cv2.imencode(".jpg", plain(level))[1].tobytes()
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                    self.wfile.write(head.encode() + jpeg + b"\r\n")
                    time.sleep(0.02)

        def log_message(self, *_):
            pass


@pytest.fixture
def stream():
    with Stream(("127.0.0.1", 0), Stream.Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.level = None
        server.shutdown()


def test_a_folder_waits_for_its_subscribers_and_then_plays_whole(graph, folder, tmp_path):
    (tmp_path / "lens.yaml").write_text(CALIBRATION)
    parameters = {"source": str(folder), "calibration_file": str(tmp_path / "lens.yaml"), "subscribers": 2, "rate": 10}
    infos = graph.record(CameraInfo, "front/camera_info")
    raw = graph.record(Image, "front/image_raw")
    camera = graph.start("camera_node", parameters, remap={"image": "front/image_raw"})
    graph.wait_for_log(camera, "Waiting for a subscriber")
    graph.spin(0.6)
    assert not raw

    compressed = graph.record(CompressedImage, "front/image_raw/compressed")
    graph.wait_until(lambda: len(raw) == len(compressed) == len(infos) == len(LEVELS), "every frame")
    assert levels(raw) == LEVELS
    assert levels(compressed) == pytest.approx(LEVELS, abs=1)
    assert [info.header for info in infos] == [image.header for image in raw] == [jpeg.header for jpeg in compressed]
    assert (raw[0].header.frame_id, infos[0].k[4]) == ("camera_optical_frame", 51.5)
    assert stamp_ns(raw[-1]) - stamp_ns(raw[0]) > 0.2e9
    assert camera.wait(30) == 0


def test_a_video_loops_best_effort_and_a_calibration_of_another_size_is_withheld(graph, tmp_path):
    with VideoWriter(tmp_path / "clip.avi") as video:
        for level in LEVELS:
            video.write(plain(level))
    (tmp_path / "lens.yaml").write_text(CALIBRATION.replace("image_width: 64", "image_width: 640"))
    parameters = {"source": "clip.avi", "calibration_file": "lens.yaml", "loop": True, "reliability": "best_effort"}
    camera = graph.start("camera_node", parameters)
    qos = graph.wait_until(lambda: graph.node.get_publishers_info_by_topic("image"), "the camera")[0].qos_profile
    assert qos.reliability == ReliabilityPolicy.BEST_EFFORT
    frames, infos = graph.record(Image, "image", BEST_EFFORT), graph.record(CameraInfo, "camera_info", BEST_EFFORT)
    graph.wait_until(lambda: len(frames) > 2 * len(LEVELS) and infos, "a third round")
    assert np.all(np.diff([stamp_ns(frame) for frame in frames]) > 0)
    assert (infos[0].width, infos[0].k[0]) == (64, 0)
    assert "calibration is for 640x48 and the frames are 64x48" in camera.log


def test_a_bad_frame_is_named_and_skipped(graph, folder):
    (folder / "9.png").write_bytes(b"not a picture")
    camera = graph.start("camera_node", {"source": str(folder), "rate": 10})
    frames = graph.record_from_first(Image, "image")
    graph.wait_until(lambda: len(frames) == 4, "the good frames")
    assert levels(frames) == [20, 100, 140, 180]
    assert "9.png is unreadable" in camera.log


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"source": "absent.mp4"}, "no such file, folder or device: 'absent.mp4'"),
        ({"calibration_file": "absent.yaml"}, "cannot read calibration file absent.yaml"),
        ({"lop": True}, "did you mean 'loop'?"),
        ({"rate": -1}, "rate must be a number from 0 to 1000; got -1"),
    ],
)
def test_what_cannot_work_ends_the_node_with_its_cause(graph, parameters, cause):
    camera = graph.start("camera_node", parameters)
    assert camera.wait(60) == 1
    assert cause in camera.log
    assert "Traceback" not in camera.log


def test_a_stream_connects_late_reconnects_and_keeps_its_password(graph, stream, tmp_path):
    frames, events = graph.record(Image, "image"), graph.record(ParameterEvent, "/parameter_events")
    url = f"http://admin:{PASSWORD}@127.0.0.1:{stream.server_port}/video?key={PASSWORD}"
    camera = graph.start("camera_node", {"source": url}, environment={"ROS_LOG_DIR": str(tmp_path / "logs")})
    graph.wait_for_log(camera, "cannot open http://127.0.0.1")

    started_ns, stream.level = time.time_ns(), 60
    graph.wait_until(lambda: frames, "a frame")
    assert started_ns < stamp_ns(frames[0]) < time.time_ns()
    stream.level = None
    graph.wait_for_log(camera, "reconnecting")
    stream.level = 180
    graph.wait_until(lambda: levels(frames[-1:]) == pytest.approx([180], abs=2), "frames from the new connection")

    source = graph.call(GetParameters, "camera/get_parameters", names=["source"]).values[0].string_value
    assert source.startswith("http://127.0.0.1")
    assert camera.interrupt() == 0
    logs = [file.read_text() for file in (tmp_path / "logs").iterdir()]
    assert logs
    assert PASSWORD not in "".join([camera.log, source, str(events), *logs])


@pytest.mark.parametrize("words", [["source:={}"], ["-p", "source={}"], ["-p", "source:={}: x"], ["-p", "rate:={}"]])
def test_a_mistyped_command_keeps_the_password_too(graph, stream, words):
    url = f"http://admin:{PASSWORD}@127.0.0.1:{stream.server_port}/video"
    camera = graph.start("camera_node", arguments=[word.format(url) for word in words])
    assert camera.wait(60) == 1
    assert PASSWORD not in camera.log


def test_ctrl_c_does_not_wait_for_a_stream_that_is_silent(graph):
    with socket.create_server(("127.0.0.1", 0)) as server:
        camera = graph.start("camera_node", {"source": f"http://127.0.0.1:{server.getsockname()[1]}/video"})
        server.settimeout(60)
        with server.accept()[0]:
            assert camera.interrupt() == 0
    assert "cannot open" not in camera.log, "it waited for the connection to time out"
