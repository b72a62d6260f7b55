import math

import cv2
import numpy as np
import pytest

from visual_tracker.ros.camera_node.calibration import pinhole, read_calibration

CALIBRATION = """\
image_width: 64
image_height: 48
camera_name: front
camera_matrix: {rows: 3, cols: 3, data: [50, 0, 31.5, 0, 51.5, 23.5, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.2, 0.05, 1e-05, 0., 0]}
rectification_matrix: {rows: 3, cols: 3, data: [1, 0, 0, 0, 1, 0, 0, 0, 1]}
projection_matrix: {rows: 3, cols: 4, data: [48, 0, 31.5, 0, 0, 49, 23.5, 0, 0, 0, 1, 0]}
"""


@pytest.mark.parametrize(
    "content",
    [CALIBRATION.encode(), CALIBRATION.replace("\n", "\r\n").encode("utf-8-sig"), CALIBRATION.encode("utf-16")],
    ids=["plain", "notepad", "utf-16"],
)
@pytest.mark.parametrize("as_url", [False, True])
def test_a_calibration_is_read_however_it_was_saved(tmp_path, content, as_url):
    file = tmp_path / "front camera.yaml"
    file.write_bytes(content)
    info = read_calibration(f"file://{file}" if as_url else str(file))
    assert (info.width, info.height, info.distortion_model) == (64, 48, "plumb_bob")
    assert list(info.k) == [50, 0, 31.5, 0, 51.5, 23.5, 0, 0, 1]
    assert list(info.d) == [-0.2, 0.05, 0.00001, 0, 0]
    assert list(info.p[:7]) == [48, 0, 31.5, 0, 0, 49, 23.5]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("image_width: 64", "", "has no 'image_width'"),
        ("image_width: 64", "image_width: -64", "sizes in pixels"),
        ("image_width: 64", "image_width: .inf", "sizes in pixels"),
        ("plumb_bob", "omni", "distortion_model must be one of"),
        ("51.5", "51,5", "camera_matrix's data must be 9 finite numbers"),
        ("51.5", ".nan", "camera_matrix's data must be 9 finite numbers"),
        ("{rows: 1", "{{rows: 1", "line 6"),
        (CALIBRATION, "", "not camera_calibration's YAML"),
        (CALIBRATION, "#" * 2_000_000, "larger than"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_calibration_is_refused_with_its_cause(tmp_path, old, new, cause):
    file = tmp_path / "bad.yaml"
    file.write_text(CALIBRATION.replace(old, new))
    with pytest.raises(ValueError, match=cause):
        read_calibration(str(file))


def test_a_field_of_view_spans_the_image():
    info = pinhole(640, 480, 90)
    assert math.isclose(info.k[0], 320)
    assert (info.k[2], info.k[5]) == (319.5, 239.5)
    assert pinhole(640, 480, 0).k[0] == 0


K = [500.0, 0, 320, 0, 510, 240, 0, 0, 1]
D = [-0.2, 0.05, 0.001, 1e-5, 0.01]
INI = """# oST version 5.0 parameters


[image]

width
640

height
480

[narrow_stereo2]

camera matrix
500.000000 0.000000 320.000000
0.000000 510.000000 240.000000
0.000000 0.000000 1.000000

distortion
-0.200000 0.050000 0.001000 1e-05 0.01

rectification
1 0 0
0 1 0
0 0 1

projection
500 0 320 0
0 510 240 0
0 0 1 0
"""
KALIBR = """cam0:
  cam_overlaps: []
  camera_model: pinhole
  distortion_coeffs: [-0.2, 0.05, 0.001, 1.0e-05]
  distortion_model: radtan
  intrinsics: [500.0, 510.0, 320.0, 240.0]
  resolution: [640, 480]
  rostopic: /cam0/image_raw
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "lens").write_text(text, encoding)
    return read_calibration(str(tmp_path / "lens"))


def from_opencv(suffix=".yml", d=D, **more):
    storage = cv2.FileStorage(suffix, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    fields = {"camera_matrix": np.reshape(K, (3, 3)), "distortion_coefficients": np.array(d)[:, None]}
    for name, value in {"image_width": 640, "image_height": 480, **fields, **more}.items():
        storage.write(name, value)
    return storage.releaseAndGetString()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("text", "model", "d"),
    [
        *((from_opencv(suffix), "plumb_bob", D) for suffix in (".yml", ".xml", ".json")),
        (from_opencv(d=D[:4], fisheye_model=1), "equidistant", D[:4]),
        (from_opencv(d=D[:4], camera_model="equidistant"), "equidistant", D[:4]),
        (from_opencv(d=(D * 3)[:14], distortion_model="plumb_bob"), "rational_polynomial", (D * 3)[:14]),
        (INI, "plumb_bob", D),
        (KALIBR, "plumb_bob", [*D[:4], 0]),
        (KALIBR.replace("radtan", "equidistant"), "equidistant", D[:4]),
    ],
    ids=["yaml", "xml", "json", "fisheye", "camera_model", "oak", "ini", "kalibr", "kalibr fisheye"],
)
def test_other_tools_files_give_the_same_lens(tmp_path, text, model, d, encoding):
    info = read(tmp_path, text, encoding)
    assert (info.width, info.height, list(info.k), info.distortion_model, list(info.d)) == (640, 480, K, model, d)
    assert list(info.p) == [500, 0, 320, 0, 0, 510, 240, 0, 0, 0, 1, 0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (INI * 2, "describes 2 cameras"),
        (KALIBR + KALIBR.replace("cam0", "cam1"), "describes 2 cameras"),
        (KALIBR.replace("pinhole", "ds"), "must be pinhole"),
        (KALIBR.replace("radtan", "fov"), "distortion_model must be one of"),
        (from_opencv(d=D[:4]), "may be a fisheye's"),
        (CALIBRATION.replace("50, 0, 31.5, 0, 51.5, 23.5, 0, 0", "50, 0, 0, 0, 51.5, 0, 31.5, 23.5"), "by rows"),
        ("<opencv_storage><K>", "it is not camera_calibration's"),
        ("fx: 500", "has no 'camera_matrix'; it should be"),
    ],
    ids=lambda text: text[:20],
)
def test_a_file_that_could_be_misread_is_refused(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, text)


def test_a_model_may_have_any_name_that_the_tracker_reads(tmp_path):
    (tmp_path / "lens.yaml").write_text(KALIBR.replace("radtan", "Kannala Brandt4"))
    assert read_calibration(str(tmp_path / "lens.yaml")).distortion_model == "equidistant"
