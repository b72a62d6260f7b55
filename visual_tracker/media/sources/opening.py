"""One way to open anything that gives frames."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from visual_tracker.media.bags.reader import is_bag
from visual_tracker.media.bags.source import BagSource
from visual_tracker.media.decoding import ImageDecoder
from visual_tracker.media.demo import DemoScene
from visual_tracker.media.frames import FrameSource, Warn
from visual_tracker.media.sources.capture import LiveSource, VideoSource
from visual_tracker.media.sources.folders import FolderSource
from visual_tracker.media.sources.modes import CaptureMode
from visual_tracker.media.urls import is_url, without_secrets

DEMO = "demo"


def open_source(
    source: str | int | Path,
    topic: str | None = None,
    intensity_range: Sequence[float] | str | None = None,
    warn: Warn | None = None,
    depth_topic: str | None = None,
    mode: CaptureMode | None = None,
) -> FrameSource:
    """Open a video, an image folder, a bag, a camera's number or device, a stream's URL, or "demo".

    A Path is always a file or a folder. `topic` picks among a bag's image topics. With `warn`, a bad frame is reported
    to it and skipped; without, it raises ValueError. A recording that was cut ends with TruncatedError.
    The messages of `depth_topic` come with the frames. A camera is asked for `mode`.
    """
    decoder = ImageDecoder(intensity_range)
    text, path = str(source), Path(os.path.expanduser(str(source)))
    is_word = not isinstance(source, Path)
    opened: FrameSource
    if is_word and text == DEMO:
        opened = DemoScene()
    elif is_word and is_url(text):
        opened = LiveSource(text)
    elif is_word and text.isdecimal() and not path.exists():
        opened = LiveSource(int(text), mode)
    elif not text or not path.exists():
        raise FileNotFoundError(f"no such file, folder or device: {without_secrets(text)!r}")
    elif path.is_char_device():
        opened = LiveSource(str(path), mode)
    elif is_bag(path):
        opened = BagSource(path, topic, decoder, depth_topic)
    else:
        opened = FolderSource(path, decoder) if path.is_dir() else VideoSource(path)
    if (topic or depth_topic) and not isinstance(opened, BagSource):
        opened.close()
        raise ValueError(f"{opened.name} is not a bag, so it has no topic {topic or depth_topic}")
    opened.warn = warn
    return opened
