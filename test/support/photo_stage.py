"""Frames with photographs wherever a test wants them."""

import functools
import math

import cv2
import numpy as np
import skimage.data

from visual_tracker.media.compositing import paste
from visual_tracker.vision.boxes import Box

SIZE = (320, 240)
START = Box(60.0, 90.0, 48.0, 56.0)


def render(*boxes, size=SIZE):
    """A backdrop with a different photograph in each box; None leaves that one out."""
    image = _backdrop(size).copy()
    for box, photograph in zip(boxes, _photographs(), strict=False):
        if box:
            paste(image, photograph, Box(*box))
    return image


def swaying(index, start=START, reach=150.0, period=200):
    """A box that goes `reach` pixels to the right and comes back, every `period` frames."""
    phase = 2 * math.pi * index / period
    return start.moved(reach * (1 - math.cos(phase)) / 2, reach * math.sin(phase) / 8)


@functools.cache
def _backdrop(size):
    return cv2.resize(cv2.cvtColor(skimage.data.rocket(), cv2.COLOR_RGB2BGR), size, interpolation=cv2.INTER_AREA)


@functools.cache
def _photographs():
    astronaut, cat, coffee = skimage.data.astronaut(), skimage.data.chelsea(), skimage.data.coffee()
    parts = [astronaut[30:220, 140:310], cat[60:290, 110:370], coffee[20:390, 80:480], astronaut[290:500, 100:380]]
    parts += [part[::-1] for part in parts]
    return [
        cv2.resize(cv2.cvtColor(part, cv2.COLOR_RGB2BGR), (96, 112), interpolation=cv2.INTER_AREA) for part in parts
    ]


def noisy(image, seed, deviation=2.0):
    """As a sensor would give it."""
    return cv2.add(image, np.random.default_rng(seed).normal(0, deviation, image.shape), dtype=cv2.CV_8U)


def zoomed(zoom):
    """A target of START's size just off the middle, through a lens that magnifies about the middle; and its box."""
    x, y = SIZE[0] / 2, SIZE[1] / 2
    box = Box.around(x + 15 * zoom, y, START.width * zoom, START.height * zoom)
    image = cv2.warpAffine(render(), cv2.getRotationMatrix2D((x, y), 0, zoom), SIZE)
    paste(image, _photographs()[0], box)
    return image, box
