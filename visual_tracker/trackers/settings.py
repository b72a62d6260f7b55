"""Settings as frozen dataclasses, the one source of ROS parameters, `--set` options and their reference."""

from __future__ import annotations

import dataclasses
import difflib
import numbers
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

Value = TypeVar("Value", bool, int, float, str)
SomeSettings = TypeVar("SomeSettings", bound="Settings")


class Setting(NamedTuple):
    name: str
    default: Any
    description: str
    limits: tuple[float, float] | None

    def checked(self, value: Any) -> Any:
        """The value in this setting's type. Integers pass for floats; ValueError says what is allowed."""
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


_KINDS: dict[type, tuple[Any, str]] = {
    bool: (bool, "true or false"),
    int: (numbers.Integral, "a whole number"),
    float: (numbers.Real, "a number"),
    str: (str, "text"),
}


def setting(default: Value, description: str, limits: tuple[float, float] | None = None) -> Value:
    """A field of a Settings class. The default's type is the setting's type, and limits are inclusive."""
    return dataclasses.field(default=default, metadata={"description": description, "limits": limits})


def unknown_name(kind: str, name: object, known: Iterable[str]) -> str:
    """The message for a misspelt name, with the nearest known one."""
    names = list(known)
    nearest = "".join(f" did you mean {match!r}?" for match in difflib.get_close_matches(str(name), names, n=1))
    return f"unknown {kind} {name!r};{nearest} Known: {', '.join(names) or 'none'}"


@dataclasses.dataclass(frozen=True)
class Settings:
    def __post_init__(self) -> None:
        for entry in self.describe():
            object.__setattr__(self, entry.name, entry.checked(getattr(self, entry.name)))

    @classmethod
    def describe(cls) -> list[Setting]:
        return [Setting(field.name, field.default, **field.metadata) for field in dataclasses.fields(cls)]

    @classmethod
    def from_mapping(cls: type[SomeSettings], values: Mapping[str, Any]) -> SomeSettings:
        known = [entry.name for entry in cls.describe()]
        for name in values:
            if name not in known:
                raise ValueError(unknown_name("setting", name, known))
        return cls(**values)
