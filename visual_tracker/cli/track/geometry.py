"""The node's Geometry, fed from a bag's topics in place of subscriptions."""

from __future__ import annotations

import argparse
import contextlib
import functools
import math
from collections.abc import Mapping

from visual_tracker.media.bags.source import BagSource
from visual_tracker.media.decoding import decode_depth, stamp_ns
from visual_tracker.media.frames import Frame, FrameSource
from visual_tracker.targets import Geometry, Snapshot
from visual_tracker.targets.geometry.lens import is_rectified
from visual_tracker.targets.geometry.places import DEPTH_TOLERANCE
from visual_tracker.trackers.settings import unknown_name

_IMAGE_GEOMETRIES = ("auto", "raw", "rectified")


class BagGeometry(Geometry):
    def __init__(self, source: FrameSource, arguments: argparse.Namespace, config: Mapping[str, str]) -> None:
        """Asks the source for CameraInfo. Without any, bearing and range stay NaN."""
        super().__init__(
            _amount("target_height", arguments.target_height or config.get("target_height", 0.0)),
            _amount("depth_tolerance", config.get("depth_tolerance", DEPTH_TOLERANCE)),
        )
        kind = arguments.image_geometry or config.get("image_geometry", "auto")
        if kind not in _IMAGE_GEOMETRIES:
            raise ValueError(unknown_name("image_geometry", kind, _IMAGE_GEOMETRIES))
        self._rectified = kind == "rectified"
        if isinstance(source, BagSource):
            source.include_camera_info(arguments.camera_info)
            self._rectified |= kind == "auto" and is_rectified(source.topic)
            if source.camera_info_topic:
                return
        if arguments.camera_info or arguments.depth or arguments.target_height:
            raise ValueError(
                f"bearing and range need a bag with CameraInfo, and {source.name} has none beside its images; "
                "name another topic with --camera-info"
            )

    def locate_in(self, frame: Frame, snapshot: Snapshot) -> Snapshot:
        if frame.camera_info:
            self.set_camera(frame.camera_info, self._rectified)
        if frame.depth:
            self.add_depth(stamp_ns(frame.depth), len(frame.depth.data), functools.partial(decode_depth, frame.depth))
        return self.locate(snapshot)


def _amount(name: str, value: str | float) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= float(value) < math.inf:
            return float(value)
    raise ValueError(f"{name} must be a number, 0 or more; got {value!r}")
