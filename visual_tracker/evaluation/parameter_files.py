"""The tracker node's YAML: read for `--config`, and written for a report's winner."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from visual_tracker.evaluation.tracker_options import TrackerChoice
from visual_tracker.targets.settings import TrackingSettings
from visual_tracker.trackers import TRACKER_NAMES


def read_config(paths: Sequence[Path]) -> dict[str, str]:
    """The tracker node's parameters by dotted name, as text; a list has commas. Later files win, as in ROS."""
    parameters: dict[str, str] = {}
    for path in paths:
        parameters |= _read_parameter_file(path)
    return parameters


def as_parameter_file(choice: TrackerChoice) -> str:
    """The node's YAML for a choice, with what its config says of tracking besides."""
    given = TrackingSettings().changed({**choice.config, "tracker": choice.name})
    parameters = {name: getattr(given, name) for name in choice.config} | {"tracker": choice.name}
    parameters |= {choice.name: choice.settings} if choice.settings else {}
    return yaml.safe_dump({"/**": {"ros__parameters": parameters}}, sort_keys=False, allow_unicode=True)


def _read_parameter_file(path: Path) -> dict[str, Any]:
    try:
        # Scalars stay text, because PyYAML's typing is not ROS's: it takes 1e-4 for a word.
        document = yaml.load(path.read_bytes(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    nodes: dict[str, dict[str, Any]] = {}
    for key, value in _flattened(document):
        node, found, name = key.partition(".ros__parameters.")
        if found:
            nodes.setdefault(node, {})[name] = value

    known = ("tracker", *TRACKER_NAMES)
    named = [
        node
        for node, parameters in nodes.items()
        if not node.endswith("*")
        and (node.endswith("tracker") or any(key.split(".")[0] in known for key in parameters))
    ]
    if len(named) > 1:
        raise ValueError(f"{path} sets up several tracker nodes ({', '.join(named)}); give a file with one")
    ours = [parameters for node, parameters in nodes.items() if node.endswith("*") or node in named]
    if not ours:
        raise ValueError(f"{path} has no tracker parameters; they belong under '/**:' and then 'ros__parameters:'")
    try:
        return {key: value for parameters in ours for key, value in parameters.items() if TrackingSettings.takes(key)}
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _flattened(tree: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(tree, dict):
        for key, value in tree.items():
            yield from _flattened(value, f"{prefix}{key}.")
    else:
        yield prefix[:-1], ",".join(map(str, tree)) if isinstance(tree, list) else tree
