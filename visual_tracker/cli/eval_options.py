"""Kinds of option that `eval` and `bench` share."""

from __future__ import annotations

import argparse
from typing import Any


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1; got {text!r}")
    return int(text)


def _words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


WORDS: dict[str, Any] = {"type": _words, "action": "extend", "default": [], "metavar": "A,B"}
"""For an option that takes a list with commas, and may be repeated."""
