"""One file of a bag: through rosbags and the file's index where it is whole, and salvaged where it is not."""

from __future__ import annotations

import bisect
import contextlib
import functools
import itertools
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.interfaces import MessageDefinitionFormat

from visual_tracker.media.bags.indexes import recorded_times
from visual_tracker.media.bags.message_types import types_for
from visual_tracker.media.bags.plain_paths import plain_path
from visual_tracker.media.bags.salvage import SalvagedFile
from visual_tracker.media.frames import TruncatedError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_COPY_BYTES = 1 << 16


class Part:
    def __init__(self, path: Path, reader: Any, damage: str) -> None:
        self.damage = damage
        """What is wrong with the file; empty if it is whole."""
        # Some writers of MCAP name a type as ROS 1 does, without its /msg/.
        self.connections = [each._replace(msgtype=_full_name(each.msgtype)) for each in reader.connections]
        self._path = path
        self._reader = reader
        self._times = functools.cache(functools.partial(recorded_times, reader))

    def messages(self, topics: Collection[str], skip: int = 0) -> Iterator[tuple[str, int, Any]]:
        """Topic, recorded time and message, which is None if its bytes do not fit its type."""
        connections = [connection for connection in self.connections if connection.topic in topics]
        if not connections:  # rosbags takes none to mean all
            return
        parsers = {connection.id: self._parser(connection) for connection in connections}
        try:
            for connection, recorded_ns, content in self._contents(frozenset(parsers), skip):
                message = None
                with contextlib.suppress(Exception):  # rosbags' generated parsers fail in many ways
                    message = parsers[connection.id](content)
                yield connection.topic, recorded_ns, message
        except Exception as error:  # so do its readers, SQLite and three decompressors
            raise TruncatedError(f"{self._path} is damaged, and was cut short there: {error}") from None

    def _contents(self, ids: frozenset[int], skip: int) -> Iterator[tuple[Any, int, bytes]]:
        connections = [connection for connection in self._reader.connections if connection.id in ids]
        times = self._times(ids) if skip else []
        if not times or len(times) != sum(connection.msgcount for connection in connections):
            return itertools.islice(self._reader.messages(connections), skip, None)
        simultaneous = skip - bisect.bisect_left(times, times[skip])
        return itertools.islice(self._reader.messages(connections, start=times[skip]), simultaneous, None)

    def _parser(self, connection: Any) -> Callable[[bytes], Any]:
        definition = connection.msgdef.data if connection.msgdef.format == MessageDefinitionFormat.MSG else ""
        types = types_for(connection.msgtype, definition)
        if _is_ros1(self._path) or connection.ext.serialization_format == "ros1":
            return functools.partial(types.deserialize_ros1, typename=connection.msgtype)
        # A serialised message starts with a zero byte, so one that starts like zstd was compressed by the recorder.
        return lambda content: types.deserialize_cdr(
            zstd.decompress(content) if content[:4] == _ZSTD_MAGIC else content, connection.msgtype
        )


@contextlib.contextmanager
def open_part(path: Path) -> Iterator[Part]:
    with contextlib.ExitStack() as stack:
        file, whole = path, True
        if path.suffix == ".zstd":
            file = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="visual-tracker-")), path.stem)
            whole = _unpack(path, file)
        reader: Any
        link = stack.enter_context(plain_path(file))
        try:
            reader = stack.enter_context(rosbag1.Reader(link) if _is_ros1(path) else rosbag2.Reader(link))
        except Exception:  # whatever rosbags stumbles over, reading from the start either works or names the cause
            reader = SalvagedFile(file)
            whole = whole and reader.whole
        damage = "" if whole else f"{path.name} breaks off"
        log = path.with_name(f"{path.name}-wal")  # Left by a recorder that was killed. Reading it would change the bag.
        if log.exists() and log.stat().st_size:
            damage = f"its last messages are still in {log.name}; running `sqlite3 {path.name} .tables` moves them over"
        yield Part(path, reader, damage)


def _full_name(message_type: str) -> str:
    return message_type.replace("/", "/msg/") if message_type.count("/") == 1 else message_type


def _is_ros1(path: Path) -> bool:
    return path.name.lower().endswith((".bag", ".bag.active"))


def _unpack(packed: Path, unpacked: Path) -> bool:
    """Unpack as much as there is, and say whether that was all."""
    with zstd.open(packed) as source, unpacked.open("wb") as target:
        try:
            while block := source.read1(_COPY_BYTES):
                target.write(block)
        except (EOFError, zstd.ZstdError):
            return False
    return True
