"""A BGR picture as the Image that a camera would send."""

import array

import cv2
import numpy as np
from sensor_msgs.msg import Image

_GENERIC = {"1": "mono", "3": "bgr", "4": "bgra"}


def image_message(samples, encoding, size=None):
    """An Image whose rows are those of `samples`."""
    width, height = size or samples.shape[1::-1]
    data = array.array("B", samples.tobytes())
    return Image(width=width, height=height, encoding=encoding, step=len(data) // len(samples), data=data)


def encoded(picture, encoding):
    """16-bit encodings get 12 bits, as most such cameras give."""
    is_yuv = encoding.startswith(("nv", "yu", "uy"))
    samples = _yuv(picture, encoding) if is_yuv else _channels(picture, encoding)
    return image_message(samples.astype("<u2") * 16 if "16" in encoding else samples, encoding, picture.shape[1::-1])


def _channels(picture, encoding):
    name = _GENERIC[encoding[-1]] if "UC" in encoding else encoding.rstrip("168")
    if name == "mono":
        return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    planes = dict(zip("bgra", cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA)), strict=True))
    if not name.startswith("bayer"):
        return cv2.merge([planes[letter] for letter in name])
    mosaic = np.empty(picture.shape[:2], np.uint8)
    for (row, column), letter in zip(np.ndindex(2, 2), name[-4:], strict=True):
        mosaic[row::2, column::2] = planes[letter][row::2, column::2]
    return mosaic


def _yuv(picture, encoding):
    luma, red, blue = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb))
    luma = cv2.convertScaleAbs(luma, alpha=219 / 255, beta=16)
    chroma = cv2.merge([red, blue] if encoding == "nv21" else [blue, red])
    if encoding.startswith("nv"):
        step = 1 if encoding == "nv24" else 2
        return np.vstack([luma, chroma[::step, ::step].reshape(-1, luma.shape[1])])
    chroma = chroma[:, ::2].reshape(luma.shape)
    return cv2.merge([luma, chroma] if "yuy" in encoding else [chroma, luma])
