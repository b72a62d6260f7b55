import concurrent.futures
import http.server
import socket
import struct
import subprocess
import sys
import threading

import cv2
import numpy as np
import pytest

from support.recordings import BOX, cut_short, scene, write_folder, write_stream, write_video
from visual_tracker.media.frames import TruncatedError
from visual_tracker.media.sources import capture
from visual_tracker.media.sources.opening import open_source
from visual_tracker.media.urls import without_secrets


def test_a_folder_is_read_in_counting_order_without_its_other_files(tmp_path):
    folder = write_folder(tmp_path / "frames")
    (folder / "notes.txt").write_text("sunny")
    (folder / "._1.png").write_text("left by a Mac")
    np.testing.assert_array_equal([frame.image for frame in open_source(folder)], scene()[0])


@pytest.mark.parametrize(
    "names",
    [
        [str(round(1_700_000_000 + n * 0.05, 2)) for n in range(25)],
        [f"left_{n / 4:g}s" for n in range(9)],
        [str(n / 30) for n in range(40)],
        ["{}.{}".format(*divmod(1_700_000_000_000_000_001 + n * 33_333_332, 10**9)) for n in range(40)],
        ["{}.{}".format(*divmod(n * 50_000_000, 10**9)) for n in range(25)],
        [f"1.{n}" for n in range(1, 13)],
        ["a2", "a10", "b1"],
    ],
)
def test_images_named_by_time_are_read_in_time_order(tmp_path, names):
    for number, name in enumerate(names):
        cv2.imwrite(str(tmp_path / f"{name}.png"), np.full((4, 4), number, np.uint8))
    assert [frame.image[0, 0] for frame in open_source(tmp_path)] == list(range(len(names)))


@pytest.mark.parametrize("suffix", [".ts", ".mpg"])
def test_an_mpeg_stream_that_was_cut_says_so(tmp_path, suffix):
    assert len(list(open_source(write_stream(tmp_path / f"run{suffix}")))) == 12
    cut_short(tmp_path / f"run{suffix}", 0.613)  # Between two packets, it would be a whole shorter stream.
    with pytest.raises(TruncatedError, match="cut short"):
        list(open_source(tmp_path / f"run{suffix}"))


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".avi", ".webm"])
def test_a_written_video_reads_back(tmp_path, suffix):
    frames = list(open_source(write_video(tmp_path / f"run{suffix}")))
    assert np.abs(np.array([frame.image for frame in frames], int) - scene()[0]).mean() < 5
    np.testing.assert_allclose([frame.stamp_ns / 1e9 for frame in frames], np.arange(12) / 30, atol=1e-3)


@pytest.mark.parametrize(("suffix", "least"), [(".avi", 10), (".mkv", 10), (".mp4", 0)])  # MP4's index is at its end.
def test_a_video_that_was_cut_gives_the_frames_so_far_and_says_so(tmp_path, suffix, least):
    video, frames = write_video(tmp_path / f"run{suffix}", scene()[0] * 4), []
    cut_short(video)
    with pytest.raises(TruncatedError, match="cut short"):
        frames.extend(open_source(video))
    assert least <= len(frames) < 48


@pytest.mark.parametrize(
    ("name", "cause"), [("absent.mp4", "no such file"), ("notes.txt", "not a video"), (".", "no bag and no images")]
)
def test_what_is_no_footage_is_named(tmp_path, name, cause):
    (tmp_path / "notes.txt").write_text("1,2,3,4\n" * 500)
    with pytest.raises((ValueError, OSError), match=cause):
        open_source(tmp_path / name)


@pytest.mark.parametrize(("turns", "cosine", "sine"), [(1, 0, 1), (2, -1, 0), (3, 0, -1)])
def test_a_phones_video_is_turned_upright(tmp_path, turns, cosine, sine):
    def matrix(cosine, sine):
        return struct.pack(">9i", cosine << 16, sine << 16, 0, -sine << 16, cosine << 16, 0, 0, 0, 1 << 30)

    video = write_video(tmp_path / "run.mp4", scene()[0][:2])
    before, _, after = video.read_bytes().rpartition(matrix(1, 0))  # The last is the track's.
    video.write_bytes(before + matrix(cosine, sine) + after)
    frame = next(iter(open_source(video)))
    assert np.abs(frame.image.astype(int) - np.rot90(scene()[0][0], -turns)).mean() < 5


def test_an_oversize_video_is_refused_before_a_frame_is_read(tmp_path):
    with pytest.raises(ValueError, match="8208x16 frame is too large"):
        open_source(write_video(tmp_path / "wide.avi", [np.zeros((16, 8208, 3), np.uint8)]))


class Camera(http.server.BaseHTTPRequestHandler):
    """Sends Motion JPEG at /stream, and hangs up after a few frames."""

    def do_GET(self):
        if self.path == "/list.m3u8":  # FFmpeg quotes the whole address of a segment that it cannot load.
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nabsent.ts\n#EXT-X-ENDLIST\n")
            return
        if not self.path.startswith("/stream"):
            self.send_error(403)
            return
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        for image in scene()[0]:
            jpeg = cv2.imencode(".jpg", image)[1].tobytes()
            self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg))
            self.wfile.write(jpeg + b"\r\n")

    def log_message(self, *_):
        pass


@pytest.fixture
def camera(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://admin:hunter2@127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [("/stream?key=hunter2", 0, "reconnecting"), ("/hunter2", 1, "cannot open"), ("/list.m3u8", 1, "cannot open")],
)
def test_a_stream_reconnects_and_its_password_is_never_printed(camera, path, status, said):
    words = ["track", camera + path, "--box", BOX, "--tracker", "kcf", "--frames", "13"]
    done = subprocess.run([sys.executable, "-m", "visual_tracker", *words], capture_output=True, text=True, timeout=90)
    assert done.returncode == status
    assert said in done.stderr
    assert "hunter2" not in done.stdout + done.stderr


def test_a_streams_decoder_holds_no_frame_back(tmp_path, monkeypatch):
    monkeypatch.setattr(capture, "STREAM_TIMEOUT_MS", 60_000)  # Timing out would flush the decoder.
    content = write_video(tmp_path / "run.mkv").read_bytes()  # MPEG-4 is threaded as H.264 is.
    with socket.create_server(("127.0.0.1", 0)) as server, concurrent.futures.ThreadPoolExecutor(1) as pool:
        opening = pool.submit(open_source, f"tcp://127.0.0.1:{server.getsockname()[1]}")
        with server.accept()[0] as connection:
            connection.sendall(content[: content.rindex(b"\x1c\x53\xbb\x6b")])  # Without its index, it has not ended.
            with opening.result(30) as source:
                assert pool.submit(any, (frame.index == 11 for frame in source)).result(20)


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://admin:secret@camera.example:554/live", "rtsp://camera.example:554/***"),
        ("rtsp://admin:se@cret@camera.example/live", "rtsp://camera.example/***"),
        ("rtsp://admin:se/cret@camera.example/live", "rtsp://***"),
        ("http://camera.example/video?user=a&password=se@cret", "http://***"),
        ("rtsp://camera.example/user=admin_password=secret", "rtsp://camera.example/***"),
        ("rtsp:/admin:secret@camera.example", "rtsp:***@camera.example"),
        ("videos/run.mp4", "videos/run.mp4"),
    ],
)
def test_an_address_is_shown_without_its_secrets(address, shown):
    assert without_secrets(address) == shown
