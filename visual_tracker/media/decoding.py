"""sensor_msgs/Image and CompressedImage to pixels, for rclpy's messages and rosbags' alike."""

from __future__ import annotations

import io
import math
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
import PIL.Image

from visual_tracker.media.frames import MAX_PIXELS, check_frame_size
from visual_tracker.stamps import nanoseconds
from visual_tracker.vision.arrays import Array, Image


class _Layout(NamedTuple):
    sample: str
    """NumPy's code for one value."""
    channels: int
    conversion: int | None = None
    """The cv2.cvtColor code that leads to BGR."""
    rows: float = 1
    """Rows in the buffer for each row of the picture; planar formats store their colour below it."""
    block: tuple[int, int] = (1, 1)
    """The pixels across and down that share one colour sample."""


_COLOURS = {
    "mono": (1, None),
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    # OpenCV names a mosaic by its second row, from its second column.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
}
_GENERIC = {1: "mono", 3: "bgr", 4: "bgra"}
_LAYOUTS = {
    **{f"{name}{bits}": _Layout(f"u{bits // 8}", *colour) for name, colour in _COLOURS.items() for bits in (8, 16)},
    **{f"{bits}UC{n}": _Layout(f"u{bits // 8}", *_COLOURS[name]) for n, name in _GENERIC.items() for bits in (8, 16)},
    **dict.fromkeys(("yuv422", "uyvy"), _Layout("u1", 2, cv2.COLOR_YUV2BGR_UYVY, block=(2, 1))),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), _Layout("u1", 2, cv2.COLOR_YUV2BGR_YUY2, block=(2, 1))),
    "nv12": _Layout("u1", 1, cv2.COLOR_YUV2BGR_NV12, rows=1.5, block=(2, 2)),
    "nv21": _Layout("u1", 1, cv2.COLOR_YUV2BGR_NV21, rows=1.5, block=(2, 2)),
    "nv24": _Layout("u1", 1, rows=3),
}
_DEPTH_LAYOUTS = {"16UC1": _Layout("u2", 1), "mono16": _Layout("u2", 1), "32FC1": _Layout("f4", 1)}
ENCODINGS = tuple(_LAYOUTS)

_FILE_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP")
_JPEG_END = b"\xff\xd9"
_JPEG_PADDING = 4096
"""Bytes that a camera may add after the end."""
_DEPTH_HEADER = struct.Struct("<iff")
_FINITE_AND_POSITIVE: Any = (1e-30, 1e30)

# BT.601 in studio range, as in OpenCV's other YUV conversions. The last column moves the origin to (16, 128, 128).
_YUV_GAINS = np.array([[1.164, 2.018, 0], [1.164, -0.391, -0.813], [1.164, 0, 1.596]])
_YUV_TO_BGR = np.column_stack([_YUV_GAINS, -(_YUV_GAINS * (16, 128, 128)).sum(1)])


class ImageDecoder:
    """Decodes one camera's frames. It holds the 16-bit range of the first, so that a change of light stays visible."""

    def __init__(self, intensity_range: Sequence[float] | str | None = None) -> None:
        """`intensity_range`: the 16-bit values that become black and white, as numbers or the text `low,high`.

        If it is empty or 0,0 they are measured.
        """
        limits = intensity_range or (0, 0)
        try:
            low, high = map(float, limits.split(",") if isinstance(limits, str) else limits)
        except ValueError:
            low = high = math.nan
        if not (0 <= low < high <= 65535 or low == high == 0):
            raise ValueError(f"intensity_range is low,high with 0 <= low < high <= 65535; got {intensity_range!r}")
        self._range = (low, high) if high else None

    def decode(self, message: Any) -> Image:
        """BGR or grey pixels, which may share the message's memory. ValueError says what is wrong with it."""
        if hasattr(message, "encoding"):
            try:
                return self._to_8_bits(_raw_colour(message))
            except cv2.error as error:  # OpenCV 4.5 misreads the strides of a frame that is one pixel thin.
                raise ValueError(f"cannot convert a {message.width}x{message.height} frame: {error.err}") from None
        if "compressedDepth" in message.format:
            raise ValueError(f"{message.format!r} is a depth image, not a camera's picture")
        pixels = _decompress(message.data, cv2.IMREAD_IGNORE_ORIENTATION)
        original = message.format.partition(";")[0].strip()
        is_mosaic = pixels.ndim == 2 and "compressed mono" not in message.format  # The plugin may have made it grey.
        if is_mosaic and original.startswith("bayer") and original in _LAYOUTS:
            pixels = _converted(pixels, _LAYOUTS[original])
        return self._to_8_bits(pixels)

    def decode_file(self, content: bytes) -> Image:
        """The pixels of an image file, turned upright as a viewer would show them."""
        return self._to_8_bits(_decompress(content))

    def _to_8_bits(self, pixels: Array) -> Image:
        if pixels.dtype == np.uint8:
            return np.ascontiguousarray(pixels)
        if pixels.dtype != np.uint16:
            raise ValueError(f"pixels must have 8 or 16 unsigned bits; got {pixels.dtype}")
        self._range = self._range or _measured_range(pixels)
        low, high = self._range or (0.0, 65535.0)
        if low:
            pixels = cv2.max(pixels, (math.floor(low),) * 4)  # convertScaleAbs would mirror what lies below
        return cv2.convertScaleAbs(pixels, alpha=255 / (high - low), beta=-255 * low / (high - low))


def decode_depth(message: Any) -> Array:
    """float32 metres along the optical axis, shaped (height, width), with NaN where there is no reading."""
    if hasattr(message, "encoding"):
        return _metres(_samples(message, _layout(message, _DEPTH_LAYOUTS)))
    if "compressedDepth" not in message.format:
        return _metres(_decompress(message.data))
    if "rvl" in message.format:
        raise ValueError("RVL depth is not supported; set the publisher's compressedDepth format to png")
    pixels = _decompress(memoryview(message.data)[_DEPTH_HEADER.size :])
    if not message.format.startswith("32FC1") or pixels.dtype != np.uint16:
        return _metres(pixels)
    _, numerator, offset = _DEPTH_HEADER.unpack_from(message.data)
    with np.errstate(all="ignore"):
        return _metres(np.float32(numerator) / (pixels.astype(np.float32) - np.float32(offset)) * (pixels > 0))


def stamp_ns(message: Any) -> int:
    """The stamp in a message's header."""
    return nanoseconds(message.header.stamp)


def _metres(pixels: Array) -> Array:
    if pixels.ndim != 2 or pixels.dtype not in (np.uint16, np.float32):
        raise ValueError(f"depth is one channel of uint16 or float32; got {pixels.dtype} with shape {pixels.shape}")
    if pixels.dtype == np.float32:
        measured = cv2.inRange(pixels, *_FINITE_AND_POSITIVE)
        return cv2.copyTo(pixels, measured, np.full(pixels.shape, np.nan, np.float32))
    metres = np.divide(pixels, 1000, dtype=np.float32)
    np.putmask(metres, pixels == 0, np.nan)
    return metres


def _layout(message: Any, layouts: dict[str, _Layout]) -> _Layout:
    if message.encoding not in layouts:
        raise ValueError(f"unsupported encoding {message.encoding[:40]!r}; known: {', '.join(layouts)}")
    return layouts[message.encoding]


def _samples(message: Any, layout: _Layout) -> Array:
    """The message's values in this machine's byte order, without the padding of its rows."""
    width, height, step = int(message.width), int(message.height), int(message.step)
    check_frame_size(width, height)
    described = f"a {width}x{height} {message.encoding} frame"
    if width % layout.block[0] or height % layout.block[1]:
        raise ValueError(f"{described} is not a whole number of {layout.block[0]}x{layout.block[1]} colour blocks")
    sample = np.dtype((">" if message.is_bigendian else "<") + layout.sample)
    pixel_size, rows = layout.channels * sample.itemsize, int(height * layout.rows)
    if step in (0, width, len(message.data)) and len(message.data) == rows * width * pixel_size:
        step = width * pixel_size  # Left out, or given in pixels or for the whole frame. The data has only one reading.
    if step < width * pixel_size:
        raise ValueError(f"{described} needs a step of at least {width * pixel_size} bytes; got {step}")
    if len(message.data) < rows * step:
        raise ValueError(f"{described} with step {step} needs {rows * step} bytes; got {len(message.data)}")
    view: Array = np.ndarray(
        (rows, width, layout.channels), sample, message.data, 0, (step, pixel_size, sample.itemsize)
    )
    return np.require(view[..., 0] if layout.channels == 1 else view, sample.newbyteorder("="), "A")


def _raw_colour(message: Any) -> Array:
    layout = _layout(message, _LAYOUTS)
    samples = _samples(message, layout)
    return _from_nv24(samples[: message.height], message) if message.encoding == "nv24" else _converted(samples, layout)


def _converted(samples: Array, layout: _Layout) -> Array:
    return samples if layout.conversion is None else cv2.cvtColor(samples, layout.conversion)


def _from_nv24(luma: Array, message: Any) -> Image:
    """OpenCV has no code for NV24."""
    height, width = luma.shape
    step = luma.strides[0]
    chroma: Array = np.ndarray((height, width, 2), np.uint8, message.data, height * step, (2 * step, 2, 1))
    yuv = np.empty((height, width, 3), np.uint8)
    cv2.mixChannels([luma, chroma], [yuv], [0, 0, 1, 1, 2, 2])
    return cv2.transform(yuv, _YUV_TO_BGR)


def _decompress(content: Any, flags: int = 0) -> Array:
    # Pillow reads only the header, so a small file that claims a huge picture is refused before memory is spent on it.
    try:
        header = PIL.Image.open(io.BytesIO(content), formats=_FILE_FORMATS)
    except (PIL.Image.DecompressionBombError, PIL.Image.DecompressionBombWarning):
        raise ValueError(f"the compressed frame is too large; the limit is {MAX_PIXELS} pixels") from None
    except Exception:  # each of Pillow's parsers fails in its own way
        raise ValueError(f"the {len(content)} bytes are not an image in {', '.join(_FILE_FORMATS)} format") from None
    check_frame_size(*header.size)
    try:
        if header.format == "JPEG" and _JPEG_END not in bytes(content[-_JPEG_PADDING:]):
            header.load()  # OpenCV 4 would paint what is missing grey, and say nothing.
        pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR | flags)
    except (cv2.error, OSError):
        pixels = None
    if pixels is None:
        raise ValueError(f"the {header.format} data is damaged or cut short")
    return pixels


def _measured_range(pixels: Array) -> tuple[float, float] | None:
    """The values that the camera seems to use, or None if the frame is blank and so says nothing."""
    stride = max(1, min(pixels.shape[:2]) // 256)
    # Percentiles, because a few dead or hot pixels are normal.
    darkest, brightest = map(float, np.percentile(pixels[::stride, ::stride], (0.1, 99.9)))
    span = brightest - darkest
    if span < 1:
        return None
    full_scale = 2.0 ** max(8, int(brightest).bit_length()) - 1
    if span > full_scale / 4:
        return 0.0, full_scale
    # A thermal camera's scene is a narrow band on a high pedestal. Leave room on both sides of it.
    return max(darkest - span / 2, 0.0), brightest + span / 2
