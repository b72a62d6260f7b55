"""The tracker node's parameters as `track` takes them: from the option of the same name, or else from --config."""

from __future__ import annotations

import argparse
import contextlib
import math
from collections.abc import Mapping
from typing import Any


class TrackParameters:
    def __init__(self, arguments: argparse.Namespace, config: Mapping[str, Any]) -> None:
        self.options = {name: value for name, value in vars(arguments).items() if value is not None}
        self._values = {**config, **self.options}

    def numbers(self, name: str, count: int) -> list[float]:
        """From text with commas, or from a list. Empty if the parameter is not set."""
        value = self._values.get(name)
        if not value:
            return []
        with contextlib.suppress(ValueError, TypeError):
            numbers = [float(text) for text in (value.split(",") if isinstance(value, str) else value)]
            if len(numbers) == count and all(map(math.isfinite, numbers)):
                return numbers
        raise ValueError(f"{name} must be {'a number' if count == 1 else f'{count} numbers'}; got {value!r}")

    def amount(self, name: str, default: float) -> float:
        (number,) = self.numbers(name, 1) or [default]
        if number < 0:
            raise ValueError(f"{name} cannot be negative; got {number:g}")
        return number

    def choice(self, name: str, choices: tuple[str, ...]) -> str:
        """The first choice is the default."""
        value = self._values.get(name, choices[0])
        if value not in choices:
            raise ValueError(f"{name} must be one of {', '.join(choices)}; got {value!r}")
        return value
