import math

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
        (CALIBRATION, "", "not the YAML that camera_calibration saves"),
        (CALIBRATION, "#" * 200_000, "larger than"),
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
