"""The one unit of time, and the frame rate that is assumed where nothing says."""

from decimal import Decimal
from typing import Any

SECOND = 1_000_000_000
"""In nanoseconds, the unit of every stamp. A float cannot tell two stamps of today apart exactly."""

DEFAULT_RATE = 30.0
"""Frames a second."""


def nanoseconds(time: Any) -> int:
    """Of a builtin_interfaces/Time, rclpy's or rosbags'."""
    return int(time.sec) * SECOND + int(time.nanosec)


def as_seconds(stamp_ns: int) -> str:
    """To the nanosecond; a float would round today's stamps."""
    return f"{Decimal(stamp_ns) / SECOND:.9f}"
