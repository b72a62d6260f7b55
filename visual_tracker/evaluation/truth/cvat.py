"""CVAT's own XML, as exported for a video or for images. Its frames count from 0."""

from __future__ import annotations

import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from visual_tracker.evaluation.truth.box_table import BoxTable, enclosing_box
from visual_tracker.evaluation.truth.cells import read_text, to_number, to_whole
from visual_tracker.vision.boxes import Box

_SHAPES = ("box", "polygon")


def read_cvat(path: Path) -> BoxTable:
    """All tracks together are the one target, since CVAT exports each lone shape as a track."""
    try:
        root = ElementTree.fromstring(read_text(path).lstrip())
        shapes = [
            (to_whole(shape.attrib["frame"] if owner.tag == "track" else owner.attrib["id"]), _box(shape))
            for owner in (*root.iterfind("track"), *root.iterfind("image"))
            for shape in owner
            if shape.tag in _SHAPES and shape.get("outside") != "1"
        ]
        annotated = _annotated_frames(root)
    except KeyError as error:
        raise ValueError(f"{path} is not CVAT's XML: a shape has no {error}") from None
    except (ElementTree.ParseError, ValueError) as error:
        raise ValueError(f"{path} is not CVAT's XML: {error}") from None
    if not shapes:
        raise ValueError(f"{path} holds no boxes; export it from CVAT as 'CVAT for video'")
    frames, boxes = zip(*shapes, strict=True)
    return BoxTable(str(path), np.array(boxes), np.array(frames), absent_without_row=annotated)


def _annotated_frames(root: ElementTree.Element) -> range:
    """A task may take a part of its video, and only every few frames."""
    start, stop = root.findtext("meta/*/start_frame"), root.findtext("meta/*/stop_frame")
    step = (root.findtext("meta/*/frame_filter") or "").partition("step=")[2]
    return range(to_whole(start or "0"), to_whole(stop or str(2**62)) + 1, to_whole(step or "1"))


def _box(shape: ElementTree.Element) -> Box:
    if shape.tag == "polygon":
        numbers = [to_number(text) for text in shape.attrib["points"].replace(";", ",").split(",")]
        box = enclosing_box(numbers[::2], numbers[1::2])
    else:
        box = Box.between(*(to_number(shape.attrib[name]) for name in ("xtl", "ytl", "xbr", "ybr")))
    angle = math.radians(to_number(shape.get("rotation", "0")))
    cosine, sine = abs(math.cos(angle)), abs(math.sin(angle))
    box = Box.around(*box.centre, box.width * cosine + box.height * sine, box.width * sine + box.height * cosine)
    if not box.area > 0:
        raise ValueError("a shape has no area")
    return box
