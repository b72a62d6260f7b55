import json
import os
import struct
import subprocess
import tracemalloc
import zlib
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from visual_tracker.media.decoding import ENCODINGS, ImageDecoder, decode_depth

FULL_RANGE = (0, 65535)
BLUE, GREEN, RED = COLOUR = (40, 120, 200)
Y, U, V = 132, 81, 169  # The same colour in BT.601's studio range.
SEEDED = settings(derandomize=True, max_examples=200, deadline=None, database=None)


def rows_of_one_colour(encoding, width, height):
    """Written from sensor_msgs' descriptions, and not through OpenCV."""
    if encoding in ("nv12", "nv21", "nv24"):
        chroma = (V, U) if encoding == "nv21" else (U, V)
        below = 2 * height if encoding == "nv24" else height // 2
        return np.vstack([np.full((height, width), Y), np.tile(chroma, (below, width // 2))]).astype(np.uint8)
    if encoding in ("yuv422", "uyvy", "yuv422_yuy2", "yuyv"):
        pair = (U, Y, V, Y) if encoding in ("yuv422", "uyvy") else (Y, U, Y, V)
        return np.tile(np.uint8(pair), (height, width // 2))
    name = encoding.rstrip("168") if "UC" not in encoding else {"1": "mono", "3": "bgr", "4": "bgra"}[encoding[-1]]
    values = [{"b": BLUE, "g": GREEN, "r": RED, "a": 255}[c] for c in name.replace("mono", "g").replace("bayer_", "")]
    if name.startswith("bayer"):
        rows = np.tile(np.reshape(values, (2, 2)), (height // 2, width // 2))
    else:
        rows = np.tile(values, (height, width))
    return (rows * 257).astype(np.uint16) if "16" in encoding else rows.astype(np.uint8)


def raw(encoding, rows, width, height, padding=0, big_endian=False):
    content = rows.astype(rows.dtype.newbyteorder(">" if big_endian else "<")).view(np.uint8)
    planes = [content[:height], content[height:].reshape(height, -1)] if encoding == "nv24" else [content]
    padded = [np.pad(plane, ((0, 0), (0, padding * (n + 1))), constant_values=77) for n, plane in enumerate(planes)]
    data = b"".join(plane.tobytes() for plane in padded)
    step = content.shape[1] + padding
    return SimpleNamespace(encoding=encoding, width=width, height=height, step=step, is_bigendian=big_endian, data=data)


def noise(encoding, width, height, seed=0):
    like = rows_of_one_colour(encoding, width, height)
    return np.random.default_rng(seed).integers(0, np.iinfo(like.dtype).max, like.shape, like.dtype, endpoint=True)


def compressed(pixels, suffix=".png", described="png", header=b""):
    return SimpleNamespace(format=described, data=header + cv2.imencode(suffix, pixels)[1].tobytes())


def grey16(values):
    return raw("mono16", np.asarray(values, np.uint16), *np.shape(values)[::-1])


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_gives_its_colour(encoding):
    image = ImageDecoder(FULL_RANGE).decode(raw(encoding, rows_of_one_colour(encoding, 8, 6), 8, 6))
    is_grey = encoding.startswith("mono") or encoding.endswith("C1")
    assert (image.dtype, image.shape) == (np.uint8, (6, 8) if is_grey else (6, 8, 3))
    assert np.abs(image.astype(int) - (GREEN if is_grey else COLOUR)).max() <= 2


CV_BRIDGE = """
import json, sys, types
from cv_bridge import CvBridge, CvBridgeError
answers = {}
for fields in json.load(sys.stdin):
    message = types.SimpleNamespace(**{**fields, "data": bytes.fromhex(fields["data"])})
    for wanted in ("mono8" if "mono" in message.encoding else "bgr8", "passthrough")[: 1 + ("UC" in message.encoding)]:
        try:
            answers[message.encoding] = [wanted, CvBridge().imgmsg_to_cv2(message, wanted).tolist()]
            break
        except CvBridgeError:
            pass
json.dump(answers, sys.stdout)
"""


def test_pixels_are_those_of_cv_bridge_wherever_it_can_decode():
    python = ["/usr/bin/python3", "-c"]  # Its binary needs the system's NumPy.
    environment = None if "ROS_DISTRO" in os.environ else {}
    if subprocess.run([*python, "import cv_bridge"], env=environment, capture_output=True).returncode:
        pytest.skip("the system's Python has no cv_bridge")
    # ROS 2's cv_bridge has codes for the planar formats, but takes too few of their bytes.
    messages = {name: raw(name, noise(name, 16, 12), 16, 12) for name in ENCODINGS if not name.startswith("nv")}
    question = json.dumps([vars(message) | {"data": message.data.hex()} for message in messages.values()])
    done = subprocess.run([*python, CV_BRIDGE], input=question, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    answers = json.loads(done.stdout)
    assert set(messages) - set(answers) <= {"uyvy", "yuyv", "yuv422_yuy2"}
    for encoding, (form, pixels) in answers.items():
        expected = np.array(pixels)
        if form == "passthrough":  # It gives generic encodings no colours, so only their values can be compared.
            expected = np.round(expected / (257 if "16" in encoding else 1))
            expected = expected[..., :3] if expected.ndim == 3 else expected
        np.testing.assert_array_equal(ImageDecoder(FULL_RANGE).decode(messages[encoding]), expected, encoding)


@SEEDED
@given(st.sampled_from(ENCODINGS), st.integers(2, 9), st.integers(2, 9), st.integers(0, 13), st.booleans())
def test_padding_and_byte_order_change_nothing(encoding, half_width, half_height, padding, big_endian):
    size = 2 * half_width, 2 * half_height
    rows, decoder = noise(encoding, *size, seed=padding), ImageDecoder(FULL_RANGE)
    expected = decoder.decode(raw(encoding, rows, *size))
    np.testing.assert_array_equal(decoder.decode(raw(encoding, rows, *size, padding, big_endian)), expected)


@settings(SEEDED, max_examples=600)
@given(st.sampled_from(ENCODINGS), st.integers(0, 7), st.integers(0, 7), st.integers(0, 60), st.integers(0, 500))
def test_any_fields_give_a_picture_of_the_stated_size_or_a_value_error(encoding, width, height, step, size):
    fields = {"encoding": encoding, "width": width, "height": height, "step": step, "is_bigendian": 0}
    try:
        image = ImageDecoder().decode(SimpleNamespace(**fields, data=bytes(size)))
    except ValueError:
        return
    assert (image.dtype, image.shape[:2]) == (np.uint8, (height, width))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"encoding": "hsv"}, "unsupported encoding 'hsv'"),
        ({"step": 10}, "step of at least 24"),
        ({"data": b"abc"}, "needs 144 bytes; got 3"),
        ({"width": 0}, "empty"),
        ({"width": 2**31, "height": 2**31}, "too large"),
        ({"encoding": "yuyv", "width": 7}, "colour blocks"),
    ],
)
def test_a_malformed_frame_is_refused_with_its_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        ImageDecoder().decode(SimpleNamespace(**vars(raw("bgr8", noise("bgr8", 8, 6), 8, 6)) | change))


def test_8k_is_allowed():
    assert ImageDecoder().decode(raw("mono8", np.zeros((4320, 7680), np.uint8), 7680, 4320)).shape == (4320, 7680)


def png_claiming(side):
    content = bytearray(compressed(np.zeros((8, 8), np.uint8)).data)
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return bytes(content)


def jpeg_claiming(side):
    content = bytearray(compressed(np.zeros((8, 8), np.uint8), ".jpg").data)
    size = content.index(b"\xff\xc0") + 5
    content[size : size + 4] = struct.pack(">HH", side, side)
    return bytes(content)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("side", [8000, 10000, 30000])
@pytest.mark.parametrize("claiming", [png_claiming, jpeg_claiming])
def test_a_small_file_that_claims_a_huge_picture_is_refused_before_memory_is_spent(claiming, side):
    content = claiming(side)
    ImageDecoder().decode_file(claiming(8))  # Loads the parsers.
    tracemalloc.start()
    with pytest.raises(ValueError, match="too large"):
        ImageDecoder().decode(SimpleNamespace(format="", data=content))
    with pytest.raises(ValueError, match="too large"):
        decode_depth(SimpleNamespace(format="16UC1; compressedDepth", data=bytes(12) + content))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6


@pytest.mark.parametrize("described", ["rgb8; jpeg compressed bgr8", "jpeg", "jpg", "png", ""])
def test_compressed_frames_are_bgr_whatever_their_format_says(described):
    image = ImageDecoder().decode(compressed(np.full((16, 16, 3), COLOUR, np.uint8), ".jpg", described))
    assert np.abs(image.astype(int) - COLOUR).max() <= 2


def test_a_compressed_bayer_frame_is_demosaiced():
    message = compressed(rows_of_one_colour("bayer_grbg8", 8, 6), described="bayer_grbg8; png compressed ")
    assert (ImageDecoder().decode(message) == COLOUR).all()


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.6])
def test_a_compressed_frame_that_was_cut_is_refused(suffix, kept):
    content = compressed(noise("mono8", 64, 64), suffix).data
    with pytest.raises(ValueError, match=r"not an image|cut short"):
        ImageDecoder().decode(SimpleNamespace(format="", data=content[: int(kept * len(content))]))


def test_the_range_of_a_12_bit_camera_is_taken_from_its_first_frame_and_held():
    decoder, ramp = ImageDecoder(), np.linspace(0, 4095, 400).reshape(20, 20)
    decoder.decode(grey16(np.zeros((20, 20))))  # A blank frame says nothing.
    assert decoder.decode(grey16(ramp)).max() == 255
    assert decoder.decode(grey16(ramp / 4)).max() == 64


def test_a_thermal_cameras_narrow_band_gets_contrast():
    assert np.ptp(ImageDecoder().decode(grey16(np.linspace(29000, 29400, 400).reshape(20, 20)))) > 120


@pytest.mark.parametrize("limits", [(1000, 2020), "1000, 2020"])
def test_intensity_range_overrides_it(limits):
    assert ImageDecoder(limits).decode(grey16([[0, 1000, 1400, 2020, 9000]])).tolist() == [[0, 0, 100, 255, 255]]


@pytest.mark.parametrize("limits", ["5", "9,3", "a,b", "0,nan", (0, 70000), (1, 2, 3)])
def test_a_bad_intensity_range_is_refused(limits):
    with pytest.raises(ValueError, match="intensity_range is low,high"):
        ImageDecoder(limits)


@pytest.mark.parametrize(
    "message",
    [
        raw("16UC1", np.uint16([[0, 500, 2000]]), 3, 1, padding=3, big_endian=True),
        raw("32FC1", np.float32([[np.inf, 0.5, 2]]), 3, 1),
        compressed(np.uint16([[0, 500, 2000]]), described="16UC1; compressedDepth png", header=bytes(12)),
        compressed(
            np.uint16([[0, 190, 40]]), described="32FC1; compressedDepth", header=struct.pack("<iff", 0, 100, -10)
        ),
    ],
)
def test_depth_is_metres_with_nan_for_no_reading(message):
    np.testing.assert_allclose(decode_depth(message), [[np.nan, 0.5, 2]])


@pytest.mark.parametrize("described", ["bayer_rggb8; jpeg compressed mono8", "bayer_gbrg16; png compressed mono16"])
def test_a_bayer_frame_that_the_plugin_made_grey_stays_grey(described):
    grey = noise("mono8", 8, 6)
    np.testing.assert_array_equal(ImageDecoder().decode(compressed(grey, described=described)), grey)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_step_that_is_zero_in_pixels_or_the_whole_size_is_read_where_the_data_is_whole(encoding):
    message = raw(encoding, rows_of_one_colour(encoding, 8, 6), 8, 6)
    expected = ImageDecoder().decode(message)
    for step in (0, 8, len(message.data)):
        message.step = step
        np.testing.assert_array_equal(ImageDecoder().decode(message), expected)
    message.step, message.data = 0, bytes(message.data) * 2
    with pytest.raises(ValueError, match="needs a step"):
        ImageDecoder().decode(message)


def test_depth_with_no_step_is_read():
    message = raw("16UC1", np.full((6, 8), 1500, np.uint16), 8, 6)
    message.step = 0
    assert (decode_depth(message) == 1.5).all()
