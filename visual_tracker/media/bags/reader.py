"""Streams the messages of any ROS 1 or ROS 2 bag, with no ROS installed."""

from __future__ import annotations

import contextlib
import importlib.metadata
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from visual_tracker.media.frames import TruncatedError, numbered_files

BAG_SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd", ".bag", ".bag.active")
_LEAST_ROSBAGS = [0, 11, 7]
_METADATA = "metadata.yaml"


class Topic(NamedTuple):
    type: str
    """Such as sensor_msgs/msg/Image, in ROS 1 bags too."""
    message_count: int


class BagMessage(NamedTuple):
    topic: str
    recorded_ns: int
    message: Any
    """None if its bytes do not fit its type."""


def is_bag(path: Path) -> bool:
    """Whether this is a bag's file, or a folder of the files of one."""
    return bool(numbered_files(path, BAG_SUFFIXES)) if path.is_dir() else path.name.lower().endswith(BAG_SUFFIXES)


def is_mcap(path: Path) -> bool:
    return path.suffix.lower() == ".mcap"


def require_rosbags() -> None:
    try:
        found = importlib.metadata.version("rosbags")
    except importlib.metadata.PackageNotFoundError:
        found = ""
    if [int(part) for part in re.findall(r"\d+", found)] < _LEAST_ROSBAGS:
        raise ValueError(
            f"bags need rosbags {'.'.join(map(str, _LEAST_ROSBAGS))} or later (found {found or 'none'}): "
            "pip install --upgrade rosbags mcap, or with ROS the rosdep key python3-rosbags-pip; see docs/install.md"
        )


class Bag:
    """A context manager. A folder's files are read one after the other, as the parts of a split recording."""

    def __init__(self, path: Path | str) -> None:
        require_rosbags()
        from visual_tracker.media.bags.parts import open_part

        self.path = Path(path)
        self.files = _recorded_files(self.path)
        with contextlib.ExitStack() as stack:
            self._parts = [stack.enter_context(open_part(file)) for file in self.files if file.exists()]
            faults = [f"{file.name} is missing" for file in self.files if not file.exists()]
            faults += [part.damage for part in self._parts if part.damage]
            self.damage = f"{self.path} is cut short: {'; '.join(faults)}" if faults else ""
            self.topics: dict[str, Topic] = {}
            for connection in (connection for part in self._parts for connection in part.connections):
                earlier = self.topics.get(connection.topic, Topic("", 0)).message_count
                self.topics[connection.topic] = Topic(connection.msgtype, earlier + connection.msgcount)
            if self.damage and not any(topic.message_count for topic in self.topics.values()):
                raise TruncatedError(self.damage)
            self._stack = stack.pop_all()

    def choose_topic(self, types: Collection[str], wanted: str | None, option: str, besides: str | None = None) -> str:
        """The wanted topic, or else the only one of these types. ValueError lists them, and names the `option`."""
        found = sorted(name for name, topic in self.topics.items() if topic.type in types and topic.message_count)
        found = [name for name in found if name != besides]
        matches = [name for name in found if not wanted or name.lstrip("/") == wanted.lstrip("/")]
        if len(matches) == 1:
            return matches[0]
        kinds = " or ".join(kind.rpartition("/")[2] for kind in types)
        if not found:
            raise ValueError(f"{self.path} has no {kinds} messages; its topics: {', '.join(self.topics) or 'none'}")
        problem = f"no {kinds} messages on {wanted}" if wanted else f"several {kinds} topics"
        raise ValueError(f"{self.path} has {problem}; choose with {option} from: {', '.join(found)}")

    def messages(self, topics: Collection[str], allow_cut: bool = False, skip: int = 0) -> Iterator[BagMessage]:
        """These topics' messages in recorded order, but for the first `skip`.

        Unless `allow_cut`, TruncatedError follows if some are lost.
        """
        with contextlib.suppress(TruncatedError) if allow_cut else contextlib.nullcontext():
            for part in self._parts:
                count = sum(connection.msgcount for connection in part.connections if connection.topic in topics)
                if not skip or skip < count:
                    yield from map(BagMessage._make, part.messages(topics, skip))
                skip = max(skip - count, 0)
            if self.damage:
                raise TruncatedError(self.damage)

    def close(self) -> None:
        self._stack.close()

    def __enter__(self) -> Bag:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _recorded_files(path: Path) -> list[Path]:
    if not path.exists():
        raise FileNotFoundError(f"no such bag: {path}")
    if not path.is_dir():
        return [path]
    try:
        listed = yaml.safe_load((path / _METADATA).read_bytes())["rosbag2_bagfile_information"]["relative_file_paths"]
        return [path / Path(name).name for name in listed]
    except (FileNotFoundError, yaml.YAMLError, LookupError, TypeError):  # a recorder that is killed leaves no list
        return numbered_files(path, BAG_SUFFIXES)
