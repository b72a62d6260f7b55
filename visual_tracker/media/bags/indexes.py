"""When a file's messages were recorded, from its index alone. rosbags can start at a time, but not at a count."""

from __future__ import annotations

import struct
from collections.abc import Collection, Iterator
from typing import Any

from rosbags import rosbag1


def recorded_times(reader: Any, connection_ids: Collection[int]) -> list[int]:
    """In nanoseconds and in order. Empty if the file has no index."""
    if isinstance(reader, rosbag1.Reader):
        return sorted(entry.time for number in connection_ids for entry in reader.indexes[number])
    storage: Any = getattr(reader, "storage", None)
    if hasattr(storage, "dbconn"):
        query = f"SELECT timestamp FROM messages WHERE topic_id IN ({','.join('?' * len(connection_ids))})"
        return sorted(time for (time,) in storage.dbconn.execute(query, tuple(connection_ids)))
    return sorted(_mcap_times(storage, connection_ids)) if hasattr(storage, "chunks") else []


def _mcap_times(storage: Any, channels: Collection[int]) -> Iterator[int]:
    """After each chunk comes a Message Index record for each of its channels, with (time, offset) pairs."""
    start = struct.Struct("<BQHI")  # opcode, length, channel, length of the pairs
    with storage.path.open("rb") as file:
        for chunk in storage.chunks:
            for channel in chunk.message_index_offsets.keys() & channels:
                file.seek(chunk.message_index_offsets[channel])
                *_, length = start.unpack(file.read(start.size))
                yield from (time for time, _ in struct.iter_unpack("<QQ", file.read(length)))
