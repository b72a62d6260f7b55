"""A bag's image topic as footage, with the CameraInfo and depth that go with it."""

from __future__ import annotations

import contextlib
import itertools
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from visual_tracker.media.bags.companions import accompanied
from visual_tracker.media.bags.reader import Bag
from visual_tracker.media.decoding import ImageDecoder, stamp_ns
from visual_tracker.media.frames import Frame, FrameSource
from visual_tracker.stamps import SECOND

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
CAMERA_INFO_TYPE = "sensor_msgs/msg/CameraInfo"

_FRAMES_FOR_RATE = 6


def _info_topic(image_topic: str) -> str:
    return image_topic.removesuffix("/compressed").removesuffix("/compressedDepth").rpartition("/")[0] + "/camera_info"


class BagSource(FrameSource):
    def __init__(self, path: Path, topic: str | None, decoder: ImageDecoder, depth_topic: str | None = None) -> None:
        self.name = str(path)
        self._decoder = decoder
        self.camera_info_topic: str | None = None
        with contextlib.ExitStack() as stack:
            self.bag = stack.enter_context(Bag(path))
            self.depth_topic = depth_topic and self.bag.choose_topic(IMAGE_TYPES, depth_topic, "--depth")
            self.topic = self.bag.choose_topic(IMAGE_TYPES, topic, "--topic", besides=self.depth_topic)
            self.rate = self._measured_rate()
            stack.pop_all()
        self.files = [*self.bag.files, path / "metadata.yaml"]
        self.frame_count = self.bag.topics[self.topic].message_count

    def include_camera_info(self, topic: str | None = None) -> None:
        """Give frames their CameraInfo: from this topic, or else from the image topic's sibling if the bag has it."""
        try:
            self.camera_info_topic = self.bag.choose_topic(
                [CAMERA_INFO_TYPE], topic or _info_topic(self.topic), "--camera-info"
            )
        except ValueError:
            if topic:
                raise

    def depth_camera_info(self) -> Any:
        """The first CameraInfo beside the depth topic, or None."""
        entries = self.bag.messages([_info_topic(self.depth_topic)], allow_cut=True) if self.depth_topic else ()
        return next((entry.message for entry in entries), None)

    def frames_from(self, start: int) -> Iterator[Frame]:
        others = [topic for topic in (self.camera_info_topic, self.depth_topic) if topic]
        fresh: dict[str | None, Any] = {}
        skip = 0 if others else start  # CameraInfo may have been recorded only once.
        for index, (message, companions) in enumerate(accompanied(self.bag, self.topic, others, skip), skip):
            fresh.update(companions.items())  # those of a frame that is skipped go to the next
            if index < start:
                continue
            try:
                if message is None:
                    raise ValueError("its bytes are not an image message")
                image = self._decoder.decode(message)
            except ValueError as error:
                self._skip(f"frame {index} of {self.topic}", error)
            else:
                info, depth = fresh.pop(self.camera_info_topic, None), fresh.pop(self.depth_topic, None)
                yield Frame(image, stamp_ns(message), message.header.frame_id, index, info, depth)

    def stamp_of(self, index: int) -> int | None:
        """None if there is no such frame. Nothing is decoded."""
        entry = next(self.bag.messages([self.topic], allow_cut=True, skip=index), None)
        return stamp_ns(entry.message) if entry and entry.message else None

    def close(self) -> None:
        self.bag.close()

    def _measured_rate(self) -> float | None:
        first = itertools.islice(self.bag.messages([self.topic], allow_cut=True), _FRAMES_FOR_RATE)
        stamps = [stamp_ns(entry.message) for entry in first if entry.message]
        periods = [later - earlier for earlier, later in itertools.pairwise(stamps) if later > earlier]
        return SECOND / statistics.median(periods) if periods else None
