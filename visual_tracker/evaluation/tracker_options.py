"""Turns `--tracker`, `--config` (the node's YAML) and `--set` into trackers with their settings.

The command line's help imports this module, so it loads nothing heavy until it is asked for a tracker.
"""

from __future__ import annotations

import argparse
import itertools
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from visual_tracker.targets import TargetSet
    from visual_tracker.trackers import Tracker
    from visual_tracker.trackers.settings import Settings

MAX_VARIANTS = 100


class TrackerChoice(NamedTuple):
    label: str
    """As the user wrote it, such as `kcf:watch=false`. Results are listed under it."""
    name: str
    settings: dict[str, Any]
    config: Mapping[str, Any]
    """The node's parameters."""

    def target_set(self) -> TargetSet:
        """As the node would have it."""
        from visual_tracker.targets import TargetSet
        from visual_tracker.targets.settings import TrackingSettings

        targets = TargetSet(self.name, self.settings)
        TrackingSettings().changed({**self.config, "tracker": self.name}).set_up_targets(targets)
        return targets

    def create(self) -> Tracker[Any]:
        from visual_tracker.trackers import create_tracker

        return create_tracker(self.name, **self.settings)

    def all_settings(self) -> dict[str, Any]:
        """With the defaults."""
        return {name: value for name, (_, value) in self.create().settings.parameters().items()}


def add_tracker_arguments(parser: argparse.ArgumentParser, several: bool = False) -> None:
    """Adds the options for `choose_trackers(arguments.tracker, read_config(arguments.config), arguments.set)`."""
    parser.add_argument(
        "--tracker",
        action="append",
        default=[],
        metavar="A,B" if several else "NAME",
        help="trackers to compare; NAME:SETTING=VALUE[:...] adds a variant of one"
        if several
        else "the tracker, if not the default or the one in --config",
    )
    parser.add_argument(
        "--config", action="append", default=[], type=Path, metavar="YAML", help="the tracker node's parameter file"
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="[NAME.]SETTING=VALUE",
        help="change a setting, over --config; may be repeated" + "; several values, A,B, are compared" * several,
    )


def choose_trackers(
    names: Sequence[str] = (), config: Mapping[str, Any] | None = None, assignments: Sequence[str] = ()
) -> list[TrackerChoice]:
    """Checked choices for texts such as `kcf,kcf:watch=false`; with none, the config's tracker or the default.

    A variant's own settings win over `assignments`, and those over `config`.
    """
    from visual_tracker.trackers import DEFAULT_TRACKER, tracker_type

    config = config or {}
    labels = [label.strip() for text in names for label in text.split(",") if label.strip()]
    variants = {label: label.split(":") for label in labels or [str(config.get("tracker", DEFAULT_TRACKER))]}
    defaults = {name: tracker_type(name).settings_type() for name, *_ in variants.values()}
    texts = {
        name: {key.removeprefix(f"{name}."): text for key, text in config.items() if key.startswith(f"{name}.")}
        for name in defaults
    }
    compared: dict[str, dict[str, list[str]]] = {name: {} for name in defaults}
    for key, text in map(_split_assignment, assignments):
        owner, _, setting = key.rpartition(".")
        if owner and owner not in defaults:
            raise ValueError(f"--set {key} is for {owner!r}, which is not among those chosen: {', '.join(defaults)}")
        # A setting that no tracker has goes to all of them, so that the first refuses it with the nearest name.
        for name in [owner] if owner else [name for name in defaults if hasattr(defaults[name], setting)] or defaults:
            texts[name][setting] = text
            compared[name][setting] = _values(defaults[name], setting, text)

    choices, shared = [], {key: text for key, text in config.items() if "." not in key}
    for label, (name, *own) in _with_each_value(variants, compared).items():
        merged = texts[name] | dict(map(_split_assignment, own))
        try:
            typed = {key: defaults[name].entry(key).parsed(text) for key, text in merged.items()}
            choices.append(TrackerChoice(label, name, typed, shared))
            choices[-1].target_set()
        except ValueError as error:
            raise ValueError(f"{label}: {error}") from None
    return choices


def _values(settings: Settings, name: str, text: str) -> list[str]:
    """Commas part them, except in free text such as a path."""
    entry = next((entry for entry in settings.describe() if entry.name == name), None)
    is_list = entry and (entry.choices or not isinstance(entry.default, str))
    return [value.strip() for value in text.split(",")] if is_list else [text]


def _with_each_value(variants: dict[str, list[str]], compared: dict[str, dict[str, list[str]]]) -> dict[str, list[str]]:
    """A variant for each combination of the settings that were given several values."""
    expanded: dict[str, list[str]] = {}
    for label, (name, *own) in variants.items():
        fixed = dict(map(_split_assignment, own))
        axes = [
            [f"{setting}={value}" for value in values]
            for setting, values in compared[name].items()
            if len(values) > 1 and setting not in fixed
        ]
        if math.prod(map(len, axes)) > MAX_VARIANTS:
            raise ValueError(f"--set gives {label} more than {MAX_VARIANTS} combinations of values")
        expanded |= {":".join((label, *values)): [name, *own, *values] for values in itertools.product(*axes)}
    return expanded


def _split_assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ValueError(f"a setting is written SETTING=VALUE; got {text!r}")
    return key.strip().removesuffix(":"), value.strip()  # ROS users write `:=`.
