import cv2
import numpy as np
import pytest
from test_calibration import CALIBRATION

from visual_tracker.media.sources.opening import open_source
from visual_tracker.ros.camera_node.calibration import read_calibration
from visual_tracker.ros.camera_node.settings import CameraSettings

MJPG = cv2.VideoWriter_fourcc(*"MJPG")


class Webcam:
    """Stands in for a V4L2 device, which gives the nearest that it can: over 10 Hz only in MJPG."""

    def __init__(self, *_):
        self.values = {cv2.CAP_PROP_FRAME_WIDTH: 640, cv2.CAP_PROP_FRAME_HEIGHT: 480, cv2.CAP_PROP_FPS: 10}
        self.isOpened = self.grab = self.release = lambda: True

    def get(self, name):
        return self.values.get(name, 0)

    def set(self, name, value):
        is_too_fast = name == cv2.CAP_PROP_FPS and self.get(cv2.CAP_PROP_FOURCC) != MJPG
        self.values[name] = min(value, 10) if is_too_fast else value

    def retrieve(self):
        return True, np.zeros((self.get(cv2.CAP_PROP_FRAME_HEIGHT), self.get(cv2.CAP_PROP_FRAME_WIDTH), 3), np.uint8)


@pytest.mark.parametrize(
    ("given", "is_calibrated", "shape", "rate"),
    [
        ({}, False, (480, 640), 10),
        ({}, True, (48, 64), 10),
        ({"width": 128, "height": 72, "rate": 60, "pixel_format": "MJPG"}, True, (72, 128), 60),
        ({"rate": 60}, False, (480, 640), 10),
    ],
)
def test_a_camera_is_asked_for_its_mode(monkeypatch, tmp_path, given, is_calibrated, shape, rate):
    monkeypatch.setattr(cv2, "VideoCapture", Webcam)
    (tmp_path / "lens.yaml").write_text(CALIBRATION)
    calibration = read_calibration(str(tmp_path / "lens.yaml")) if is_calibrated else None
    with open_source("0", mode=CameraSettings(**given).capture_mode(calibration)) as source:
        assert (next(iter(source)).image.shape[:2], source.rate) == (shape, rate)
        assert ("rate 10, not 60" in source.unmet) == (given == {"rate": 60})


@pytest.mark.parametrize(("given", "cause"), [({"width": 1280}, "both"), ({"pixel_format": "mjpeg"}, "MJPG")])
def test_a_mode_that_no_camera_takes_is_refused(given, cause):
    with pytest.raises(ValueError, match=cause):
        CameraSettings(**given)
