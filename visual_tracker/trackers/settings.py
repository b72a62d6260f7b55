"""Settings as frozen dataclasses, the one source of ROS parameters, `--set` options and their reference."""

from __future__ import annotations

import contextlib
import dataclasses
import difflib
import numbers
from collections.abc import Collection, Iterable, Mapping, MutableSequence
from typing import Any, NamedTuple, TypeVar

Value = TypeVar("Value", bool, int, float, str)
SomeSettings = TypeVar("SomeSettings", bound="Settings")

_KINDS: dict[type, tuple[Any, str]] = {
    bool: (bool, "true or false"),
    int: (numbers.Integral, "a whole number"),
    float: (numbers.Real, "a number"),
    str: (str, "text"),
}
_TRUTH_VALUES = dict.fromkeys(("true", "yes", "y", "on"), True) | dict.fromkeys(("false", "no", "n", "off"), False)
_NEAR_MISS = 0.8
"""The likeness from which an unknown name is taken for a slip. In a short name, one wrong letter is."""


class Setting(NamedTuple):
    name: str
    default: Any
    description: str
    limits: tuple[float, float] | None
    choices: tuple[str, ...]

    def checked(self, value: Any) -> Any:
        """The value in this setting's type. Integers pass for floats; ValueError says what is allowed."""
        if self.choices and value not in self.choices:
            raise ValueError(unknown_name(self.name, value, self.choices))
        kind = type(self.default)
        accepted, wanted = _KINDS[kind]
        fits = isinstance(value, accepted) and isinstance(value, bool) == (kind is bool)
        if self.limits:
            low, high = self.limits
            wanted += f" from {low:g} to {high:g}"
            fits = fits and low <= value <= high
        if not fits:
            raise ValueError(f"{self.name} must be {wanted}; got {value!r}")
        return kind(value)

    def parsed(self, value: Any) -> Any:
        """A value as a file or a command line gives it. What does not convert is left for `checked` to refuse."""
        kind = type(self.default)
        if kind is str and isinstance(value, MutableSequence):
            return ",".join(map(str, value))
        if kind is bool:
            return _TRUTH_VALUES.get(str(value).lower(), value)
        with contextlib.suppress(ValueError):
            return kind(value) if type(value) in (str, int) else value  # YAML makes a number of camera 0
        return value


def setting(
    default: Value, description: str, limits: tuple[float, float] | None = None, choices: tuple[str, ...] = ()
) -> Value:
    """A field of a Settings class. The default's type is the setting's type, and limits are inclusive."""
    metadata = {"description": description, "limits": limits, "choices": choices}
    return dataclasses.field(default=default, metadata=metadata)


def unknown_name(kind: str, name: object, known: Iterable[str]) -> str:
    """The message for a misspelt name, with the nearest known one."""
    names = list(known)
    nearest = "".join(f" did you mean {match!r}?" for match in difflib.get_close_matches(str(name), names, n=1))
    return f"unknown {kind} {name!r};{nearest} Known: {', '.join(names) or 'none'}"


def is_known(name: str, known: Collection[str]) -> bool:
    """For a key in a file that other programs share, where only a near miss is surely a mistake: that is ValueError."""
    for meant in () if name in known else known:
        if difflib.SequenceMatcher(None, name.lower(), meant).ratio() >= min(_NEAR_MISS, (len(meant) - 1) / len(meant)):
            raise ValueError(unknown_name("parameter", name, known))
    return name in known


@dataclasses.dataclass(frozen=True)
class Settings:
    def __post_init__(self) -> None:
        for entry in self.describe():
            object.__setattr__(self, entry.name, entry.checked(getattr(self, entry.name)))

    @classmethod
    def describe(cls) -> list[Setting]:
        return [Setting(each.name, each.default, **each.metadata) for each in dataclasses.fields(cls) if each.metadata]

    @classmethod
    def entry(cls, name: str) -> Setting:
        entries = {entry.name: entry for entry in cls.describe()}
        if name not in entries:
            raise ValueError(unknown_name("setting", name, entries))
        return entries[name]

    @classmethod
    def from_mapping(cls: type[SomeSettings], values: Mapping[str, Any]) -> SomeSettings:
        return cls(**{cls.entry(name).name: value for name, value in values.items()})

    @classmethod
    def takes(cls, name: str) -> bool:
        """Whether a parameter is meant for these settings; see `is_known`."""
        return is_known(name, [entry.name for entry in cls.describe()])

    def changed(self: SomeSettings, given: Mapping[str, Any]) -> SomeSettings:
        """These with values from a file or a command line. ValueError names a bad one."""
        return dataclasses.replace(self, **{name: self.entry(name).parsed(value) for name, value in given.items()})

    def parameters(self) -> dict[str, tuple[Setting, Any]]:
        """Each description and value, by name."""
        return {entry.name: (entry, getattr(self, entry.name)) for entry in self.describe()}
