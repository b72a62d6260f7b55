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
_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    b"zstd": zstd.ZstdDecompressor,
    b"lz4": lz4.frame.LZ4FrameDecompressor,
    b"bz2": bz2.BZ2Decompressor,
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
        with contextlib.suppress(*_DAMAGE):
            yield from self._scan(self._path)
            self.whole = True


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


def _chunk(file: BinaryIO, size: int, compression: bytes) -> BinaryIO:
    """As much of a chunk as there is."""
    content = file.read(min(size, _MAX_RECORD_BYTES))
    return io.BytesIO(_DECOMPRESSORS[compression]().decompress(content, _MAX_RECORD_BYTES))


def _scan_mcap(path: Path) -> _Messages:
    footer, schema, channel, message, chunk = 2, 3, 4, 5, 6
    schemas = {0: ("", "")}
    channels = {}

    def records(file: BinaryIO) -> Iterator[tuple[int, BinaryIO]]:
        while kind := file.read(1):
            size = _number(file, 8)
            if kind[0] != chunk:
                yield kind[0], io.BytesIO(_take(file, size))
                continue
            _take(file, 28)  # times, size and checksum
            compression, size = _sized(file), _number(file, 8)
            if compression:  # the records of a plain chunk simply follow
                yield from records(_chunk(file, size, compression))

    with path.open("rb") as file:
        file.seek(8)
        for kind, record in records(file):
            if kind == schema:
                number, name, encoding, text = _number(record, 2), _sized(record), _sized(record), _sized(record)
                schemas[number] = name.decode(), text.decode() if encoding == b"ros2msg" else ""
            elif kind == channel:
                number, its_schema = _number(record, 2), _number(record, 2)
                channels[number] = _connection(number, _sized(record).decode(), *schemas[its_schema])
            elif kind == message:
                number, _, recorded_ns, _ = struct.unpack("<HIQQ", record.read(22))
                yield channels[number], recorded_ns, record.read()
            elif kind == footer:
                return
    raise EOFError


def _scan_ros1(path: Path) -> _Messages:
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
                yield from records(_chunk(file, size or _MAX_RECORD_BYTES, header[b"compression"]))  # 0: unfinished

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
