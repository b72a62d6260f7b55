"""Pixels to sensor_msgs messages."""

from __future__ import annotations

import array

import cv2
import numpy as np
from sensor_msgs import msg
from std_msgs.msg import Header

from visual_tracker.vision.arrays import Array, Image

JPEG_QUALITY = 90


def raw_message(image: Image, header: Header) -> msg.Image:
    height, width = image.shape[:2]
    step = image.size // height
    return msg.Image(
        header=header, height=height, width=width, encoding=_encoding(image), step=step, data=_bytes(image)
    )


def jpeg_message(image: Image, header: Header) -> msg.CompressedImage:
    _, content = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
    encoding = _encoding(image)
    return msg.CompressedImage(header=header, format=f"{encoding}; jpeg compressed {encoding}", data=_bytes(content))


def _encoding(image: Image) -> str:
    return "mono8" if image.ndim == 2 else "bgr8"


def _bytes(values: Array) -> array.array[int]:
    """The one type that Humble does not check element by element, which takes seconds for a frame."""
    data = array.array("B")
    data.frombytes(np.ascontiguousarray(values).data.cast("B"))
    return data
