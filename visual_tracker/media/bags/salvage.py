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
from typing import Any, NamedTuple

import lz4.frame
from rosbags.interfaces import MessageDefinition, MessageDefinitionFormat
from rosbags.rosbag1.reader import Header, ReaderError, RecordType, read_bytes, read_uint32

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
_MSG_SCHEMAS = ("ros1msg", "ros2msg")
_DAMAGE = (EOFError, LookupError, ValueError, OSError, RuntimeError, struct.error, sqlite3.Error, zstd.ZstdError)


class _Serialization(NamedTuple):
    serialization_format: str


class _Connection(NamedTuple):
    id: int
    topic: str
    msgtype: str
    msgdef: MessageDefinition
    ext: _Serialization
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
            with contextlib.suppress(*_DAMAGE, ReaderError):
                yield from self._scan(self._path)
                self.whole = True
        except ImportError:
            raise ValueError(f"{self._path} has no usable index; to read it from its start: pip install mcap") from None


def _connection(number: int, topic: str, message_type: str, definition: str = "", encoding: str = "") -> _Connection:
    described = MessageDefinition(MessageDefinitionFormat.MSG, definition)
    return _Connection(number, topic, message_type, described, _Serialization(encoding))


def _unpacked(content: bytes, compression: str) -> io.BufferedReader[Any]:
    """As much of a chunk as there is."""
    content = _DECOMPRESSORS[compression]().decompress(content, _MAX_RECORD_BYTES) if compression else content
    return io.BufferedReader(io.BytesIO(content))


class _OpenEnded(io.BufferedReader):
    """Has no end to read, or `mcap` would drop the chunk that was cut, which may be all of a short recording."""

    def read(self, size: int | None = -1) -> bytes:
        return super().read(size) or b"\0"


def _scan_mcap(path: Path) -> _Messages:
    from mcap.exceptions import McapError
    from mcap.records import Channel, Chunk, Footer, Message, Schema
    from mcap.stream_reader import StreamReader

    def records(file: io.BufferedReader[Any], in_chunk: bool = False) -> Iterator[Any]:
        with contextlib.suppress(McapError):
            for record in StreamReader(file, in_chunk, emit_chunks=True, record_size_limit=_MAX_RECORD_BYTES).records:
                if isinstance(record, Chunk):
                    yield from records(_unpacked(record.data, record.compression), in_chunk=True)
                elif in_chunk or file.peek(1):  # The last record is the one that was cut.
                    yield record

    schemas, channels = {0: ("", "")}, {}
    with _OpenEnded(io.FileIO(path)) as file:
        for record in records(file):
            if isinstance(record, Schema):
                schemas[record.id] = record.name, record.data.decode() if record.encoding in _MSG_SCHEMAS else ""
            elif isinstance(record, Channel):
                schema = schemas[record.schema_id]
                channels[record.id] = _connection(record.id, record.topic, *schema, record.message_encoding)
            elif isinstance(record, Message):
                yield channels[record.channel_id], record.log_time, record.data
            elif isinstance(record, Footer):
                return
    raise EOFError


def _scan_ros1(path: Path) -> _Messages:
    def records(file: io.BufferedReader[Any]) -> Iterator[tuple[Header, bytes]]:
        while file.peek(1):
            header, size = Header.read(file), min(read_uint32(file), _MAX_RECORD_BYTES)
            if header.get_uint8("op") != RecordType.CHUNK:
                yield header, read_bytes(file, size)
            elif (compression := header.get_string("compression")) != "none":  # A plain chunk's records simply follow.
                yield from records(_unpacked(file.read(size or _MAX_RECORD_BYTES), compression))  # 0: unfinished

    connections = {}
    with path.open("rb") as file:
        file.readline()
        for header, content in records(file):
            if header.get_uint8("op") == RecordType.CONNECTION:
                about = Header.read(io.BytesIO(struct.pack("<I", len(content)) + content))
                number, topic = header.get_uint32("conn"), header.get_string("topic")
                connections[number] = _connection(number, topic, *map(about.get_string, ("type", "message_definition")))
            elif header.get_uint8("op") == RecordType.MSGDATA:
                yield connections[header.get_uint32("conn")], header.get_time("time"), content
    raise EOFError  # rosbags reads every ROS 1 bag that was finished


def _scan_sqlite(path: Path) -> _Messages:
    with contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # read on, although the file is shorter than its header says
        topics = {row[0]: _connection(*row) for row in database.execute("SELECT id, name, type FROM topics")}
        for topic, recorded_ns, content in database.execute("SELECT topic_id, timestamp, data FROM messages"):
            yield topics[topic], recorded_ns, content


_SCANS = {b"\x89MCAP0\r\n": _scan_mcap, b"#ROSBAG V2.0\n": _scan_ros1, b"SQLite format 3\0": _scan_sqlite}
