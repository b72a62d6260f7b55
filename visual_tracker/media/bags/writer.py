"""Writes a ROS 2 bag, with no ROS installed."""

from __future__ import annotations

import contextlib
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import StoragePlugin, Writer

from visual_tracker.media.bags.message_types import known_types
from visual_tracker.media.bags.plain_paths import plain_name, plain_path
from visual_tracker.media.bags.reader import is_mcap
from visual_tracker.media.decoding import stamp_ns
from visual_tracker.stamps import SECOND


class BagWriter:
    """A bare file if the name ends in .mcap, and otherwise a folder.

    That is in sqlite3 and format version 8: Humble has no MCAP by default, and version 9 stores QoS in a new way.
    """

    def __init__(self, path: Path) -> None:
        self._store = known_types()
        self.types: dict[str, Any] = self._store.types
        """Message classes by name: ROS 2's standard ones and this package's."""
        self._connections: dict[str, Any] = {}
        self._recorded_ns = 0
        self._path = path
        with contextlib.ExitStack() as stack, self._disk_errors():
            drafts = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=path.parent)))
            storage = StoragePlugin.MCAP if is_mcap(path) else StoragePlugin.SQLITE3
            folder = stack.enter_context(plain_path(drafts)) / plain_name(path)
            self._writer = Writer(folder, version=8, storage_plugin=storage)
            self._writer.open()
            self._stack = stack.pop_all()

    def header(self, stamp: int, frame_id: str) -> Any:
        time = self.types["builtin_interfaces/msg/Time"](*divmod(stamp, SECOND))
        return self.types["std_msgs/msg/Header"](time, frame_id)

    def write(self, topic: str, message: Any) -> None:
        """Record a message at its header's stamp or, to keep the order where stamps go back, at the last one's."""
        message_type = message.__msgtype__
        self._recorded_ns = max(self._recorded_ns, stamp_ns(message))
        with self._disk_errors():
            if topic not in self._connections:
                self._connections[topic] = self._writer.add_connection(topic, message_type, typestore=self._store)
            content = self._store.serialize_cdr(message, message_type)
            self._writer.write(self._connections[topic], self._recorded_ns, content)

    def close(self) -> None:
        with self._stack, self._disk_errors():
            self._writer.close()
            folder = self._writer.path
            (next(folder.glob("*.mcap")) if is_mcap(self._path) else folder).rename(self._path)

    @contextlib.contextmanager
    def _disk_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise OSError(f"cannot write {self._path.name}: {error}") from None
