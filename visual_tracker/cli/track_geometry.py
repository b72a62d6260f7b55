"""The node's Geometry, fed from a bag's topics in place of subscriptions."""

from __future__ import annotations

import functools

from visual_tracker.cli.track_parameters import TrackParameters
from visual_tracker.media.bag_source import BagSource
from visual_tracker.media.decoding import decode_depth, stamp_ns
from visual_tracker.media.frames import Frame, FrameSource
from visual_tracker.targets import Geometry, Snapshot
from visual_tracker.targets.camera import is_rectified
from visual_tracker.targets.geometry import DEPTH_TOLERANCE


class BagGeometry(Geometry):
    def __init__(self, source: FrameSource, parameters: TrackParameters) -> None:
        """Asks the source for CameraInfo. Without any, bearing and range stay NaN."""
        super().__init__(parameters.amount("target_height", 0.0), parameters.amount("depth_tolerance", DEPTH_TOLERANCE))
        kind = parameters.choice("image_geometry", ("auto", "raw", "rectified"))
        self._rectified = kind == "rectified"
        if isinstance(source, BagSource):
            source.include_camera_info(parameters.options.get("camera_info"))
            self._rectified |= kind == "auto" and is_rectified(source.topic)
            if source.camera_info_topic:
                return
        if parameters.options.keys() & {"camera_info", "depth", "target_height"}:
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
