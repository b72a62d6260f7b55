"""The node's Geometry, fed from a bag's topics in place of subscriptions."""

from __future__ import annotations

import argparse
import functools
from collections.abc import Mapping

from visual_tracker.media.bags.source import BagSource
from visual_tracker.media.decoding import decode_depth, stamp_ns
from visual_tracker.media.frames import Frame, FrameSource
from visual_tracker.targets import Geometry
from visual_tracker.targets.settings import TrackingSettings


class BagGeometry(Geometry):
    def __init__(self, source: FrameSource, arguments: argparse.Namespace, config: Mapping[str, str]) -> None:
        """Asks the source for CameraInfo. Without any, bearing and range stay NaN."""
        options = {"target_height": arguments.target_height, "image_geometry": arguments.image_geometry}
        settings = TrackingSettings().changed({**config, **{name: text for name, text in options.items() if text}})
        super().__init__(settings.target_height, settings.depth_tolerance, settings.depth_is_aligned)
        self._rectified = settings.is_rectified(source.topic if isinstance(source, BagSource) else "")
        if isinstance(source, BagSource):
            source.include_camera_info(arguments.camera_info)
            if source.camera_info_topic:
                return
        if arguments.camera_info or arguments.depth or arguments.target_height:
            raise ValueError(
                f"bearing and range need a bag with CameraInfo, and {source.name} has none beside its images; "
                "name another topic with --camera-info"
            )

    def take(self, frame: Frame) -> None:
        """What came with the frame."""
        if frame.camera_info:
            self.set_camera(frame.camera_info, self._rectified)
        if depth := frame.depth:
            decode = functools.partial(decode_depth, depth)
            self.add_depth(stamp_ns(depth), len(depth.data), decode, depth.header.frame_id)
