"""Kinds of option that the commands share."""

from __future__ import annotations

import argparse
from typing import Any

MAX_COUNT = 10**9
MAX_SMALL_COUNT = 1000


def count(text: str, most: int = MAX_COUNT, least: int = 1) -> int:
    if not text.isdecimal() or not least <= int(text) <= most:
        raise argparse.ArgumentTypeError(f"must be a whole number from {least} to {most}; got {text!r}")
    return int(text)


def frame_number(text: str) -> int:
    return count(text, least=0)


def small_count(text: str) -> int:
    """For what costs a process or a whole run each."""
    return count(text, MAX_SMALL_COUNT)


def _split(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def words(metavar: str = "A,B") -> dict[str, Any]:
    """For an option that takes a list with commas, and may be repeated."""
    return {"type": _split, "action": "extend", "default": [], "metavar": metavar}
