"""The node's Geometry, fed from a bag's topics in place of subscriptions."""

from __future__ import annotations

import argparse
import functools
from collections.abc import Iterator, Mapping
from typing import Any

from visual_tracker.media.bags.source import BagSource
from visual_tracker.media.bags.transforms import recorded_transforms, transform_topics
from visual_tracker.media.decoding import decode_depth, stamp_ns
from visual_tracker.media.frames import Frame, FrameSource
from visual_tracker.targets import Geometry
from visual_tracker.targets.settings import TrackingSettings


class BagGeometry(Geometry):
    def __init__(self, source: FrameSource, arguments: argparse.Namespace, config: Mapping[str, str]) -> None:
        """Asks the source for CameraInfo. Without any, bearing and range stay NaN."""
        options = {name: getattr(arguments, name) for name in ("target_height", "image_geometry", "world_frame")}
        settings = TrackingSettings().changed({**config, **{name: text for name, text in options.items() if text}})
        super().__init__()
        settings.set_up_geometry(self)
        self._rectified = settings.is_rectified(source.topic if isinstance(source, BagSource) else "")
        self._transforms: Iterator[tuple[int, Any, bool]] = iter(())
        if isinstance(source, BagSource) and transform_topics(source.bag):
            self._transforms = recorded_transforms(source.bag.path, source.topic)
        elif arguments.world_frame:
            raise ValueError(f"--world-frame needs a bag with /tf or /tf_static, and {source.name} has neither")
        self._next_transform = next(self._transforms, None)
        if isinstance(source, BagSource):
            source.include_camera_info(arguments.camera_info)
            self.set_depth_camera(source.depth_camera_info())
            if source.camera_info_topic:
                return
        if arguments.camera_info or arguments.depth or arguments.target_height or arguments.world_frame:
            raise ValueError(
                f"bearing and range need a bag with CameraInfo, and {source.name} has none beside its images; "
                "name another topic with --camera-info"
            )

    def take(self, frame: Frame) -> None:
        """What came with the frame."""
        while self._next_transform and self._next_transform[0] <= frame.index:
            self.world.transforms.add(*self._next_transform[1:])
            self._next_transform = next(self._transforms, None)
        if frame.camera_info:
            self.set_camera(frame.camera_info, self._rectified)
        if depth := frame.depth:
            decode = functools.partial(decode_depth, depth)
            self.add_depth(stamp_ns(depth), len(depth.data), decode, depth.header.frame_id)
