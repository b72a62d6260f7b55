"""A bag's image topic as footage."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from visual_tracker.media.bags import Bag
from visual_tracker.media.decoding import ImageDecoder, stamp_ns
from visual_tracker.media.frames import Frame, FrameSource

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")


class BagSource(FrameSource):
    def __init__(self, path: Path, topic: str | None, decoder: ImageDecoder) -> None:
        self.name = str(path)
        self.bag = Bag(path)
        self.files = [*self.bag.files, path / "metadata.yaml"]
        self._decoder = decoder
        try:
            self.topic = self.bag.choose_topic(IMAGE_TYPES, topic, "--topic")
        except ValueError:
            self.close()
            raise
        self.frame_count = self.bag.topics[self.topic].message_count

    def __iter__(self) -> Iterator[Frame]:
        for index, (_, _, message) in enumerate(self.bag.messages([self.topic])):
            try:
                if message is None:
                    raise ValueError("its bytes are not an image message")
                image = self._decoder.decode(message)
            except ValueError as error:
                self._skip(f"frame {index} of {self.topic}", error)
            else:
                yield Frame(image, stamp_ns(message), message.header.frame_id, index)

    def close(self) -> None:
        self.bag.close()
