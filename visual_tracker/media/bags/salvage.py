"""Reads a bag's file from its start, for as long as it makes sense.

All three formats keep their index at the end, and rosbags refuses a file that has lost it. A robot that loses power
leaves just such a file.
"""

from __future__ import annotations

import bz2
import collections
import contextlib
import io
import sqlite3
import struct
import sys
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import lz4.frame
from rosbags.interfaces import MessageDefinition, MessageDefinitionFormat

from visual_tracker.stamps import SECOND

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_MAX_RECORD_BYTES = 1 << 29
"""More than the largest frame; a longer record is damage."""
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "zstd": zstd.ZstdDecompressor,
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "bz2": bz2.BZ2Decompressor,
}
_DAMAGE = (EOFError, LookupError, ValueError, OSError, RuntimeError, struct.error, sqlite3.Error, zstd.ZstdError)


class _Connection(NamedTuple):
    id: int
    topic: str
    msgtype: str
    msgdef: MessageDefinition
    msgcount: int = 0


_Messages = Iterator[tuple[_Connection, int, bytes]]


class SalvagedFile:
    """Has the `connections` and `messages` of a rosbags reader."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            start = file.read(16)
        scans = [scan for magic, scan in _SCANS.items() if magic.startswith(start[: len(magic)])]
        if not scans:
            raise ValueError(f"{path} is not an MCAP, sqlite3 or ROS 1 bag")
        self._scan, self._path = scans[0], path
        self.whole = False
        counts = collections.Counter(connection for connection, _, _ in self._readable())
        self.connections = [connection._replace(msgcount=count) for connection, count in counts.items()]

    def messages(self, connections: Collection[_Connection]) -> _Messages:
        wanted = {connection.id for connection in connections}
        return (message for message in self._readable() if message[0].id in wanted)

    def _readable(self) -> _Messages:
        try:
            with contextlib.suppress(*_DAMAGE):
                yield from self._scan(self._path)
                self.whole = True
        except ImportError:
            raise ValueError(f"{self._path} has no usable index; to read it from its start: pip install mcap") from None


def _connection(number: int, topic: str, message_type: str, definition: str = "") -> _Connection:
    return _Connection(number, topic, message_type, MessageDefinition(MessageDefinitionFormat.MSG, definition))


def _take(file: BinaryIO, size: int) -> bytes:
    content = file.read(min(size, _MAX_RECORD_BYTES))
    if len(content) < size:
        raise EOFError
    return content


def _number(file: BinaryIO, size: int) -> int:
    return int.from_bytes(_take(file, size), "little")


def _sized(file: BinaryIO) -> bytes:
    return _take(file, _number(file, 4))


def _unpacked(content: bytes, compression: str) -> BinaryIO:
    """As much of a chunk as there is."""
    return io.BytesIO(_DECOMPRESSORS[compression]().decompress(content, _MAX_RECORD_BYTES) if compression else content)


class _OpenEnded(io.BufferedReader):
    """Has no end to read, or `mcap` would drop the chunk that was cut, which may be all of a short recording."""

    def read(self, size: int | None = -1) -> bytes:
        return super().read(size) or b"\0"


def _scan_mcap(path: Path) -> _Messages:
    from mcap.exceptions import McapError
    from mcap.records import Channel, Chunk, Footer, Message, Schema
    from mcap.stream_reader import StreamReader

    def records(file: BinaryIO, in_chunk: bool = False) -> Iterator[Any]:
        with contextlib.suppress(McapError):
            for record in StreamReader(file, in_chunk, emit_chunks=True, record_size_limit=_MAX_RECORD_BYTES).records:
                if isinstance(record, Chunk):
                    yield from records(_unpacked(record.data, record.compression), in_chunk=True)
                elif not isinstance(file, _OpenEnded) or file.peek(1):  # The last record is the one that was cut.
                    yield record

    schemas, channels = {0: ("", "")}, {}
    with _OpenEnded(io.FileIO(path)) as file:
        for record in records(file):
            if isinstance(record, Schema):
                schemas[record.id] = record.name, record.data.decode() if record.encoding == "ros2msg" else ""
            elif isinstance(record, Channel):
                channels[record.id] = _connection(record.id, record.topic, *schemas[record.schema_id])
            elif isinstance(record, Message):
                yield channels[record.channel_id], record.log_time, record.data
            elif isinstance(record, Footer):
                return
    raise EOFError


def _scan_ros1(path: Path) -> _Messages:
    """By hand, because only ROS 1's own `rosbag reindex` reads such a file."""
    message, chunk, connection = b"\x02", b"\x05", b"\x07"
    connections = {}

    def fields(header: bytes) -> dict[bytes, bytes]:
        file, found = io.BytesIO(header), {}
        while file.tell() < len(header):
            name, _, found[name] = _sized(file).partition(b"=")
        return found

    def records(file: BinaryIO) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
        while length := file.read(4):
            header = fields(_take(file, int.from_bytes(length, "little")))
            size = _number(file, 4)
            if header[b"op"] != chunk:
                yield header, _take(file, size)
            elif header[b"compression"] != b"none":
                content = file.read(min(size or _MAX_RECORD_BYTES, _MAX_RECORD_BYTES))  # 0: unfinished
                yield from records(_unpacked(content, header[b"compression"].decode()))

    with path.open("rb") as file:
        file.readline()
        for header, content in records(file):
            number = int.from_bytes(header.get(b"conn", b""), "little")
            if header[b"op"] == connection:
                about = fields(content)
                message_type = about[b"type"].decode().replace("/", "/msg/")
                definition = about[b"message_definition"].decode()
                connections[number] = _connection(number, header[b"topic"].decode(), message_type, definition)
            elif header[b"op"] == message:
                seconds, nanoseconds = struct.unpack("<II", header[b"time"])
                yield connections[number], seconds * SECOND + nanoseconds, content
    raise EOFError  # rosbags reads every ROS 1 bag that was finished


def _scan_sqlite(path: Path) -> _Messages:
    with contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # read on, although the file is shorter than its header says
        topics = {row[0]: _connection(*row) for row in database.execute("SELECT id, name, type FROM topics")}
        for topic, recorded_ns, content in database.execute("SELECT topic_id, timestamp, data FROM messages"):
            yield topics[topic], recorded_ns, content


_SCANS = {b"\x89MCAP0\r\n": _scan_mcap, b"#ROSBAG V2.0\n": _scan_ros1, b"SQLite format 3\0": _scan_sqlite}
