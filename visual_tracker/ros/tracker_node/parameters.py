"""The node's and the trackers' settings as ROS parameters that can change while it runs."""

from __future__ import annotations

import array
import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from visual_tracker.ros.common.parameters import ROS_OWN, descriptor
from visual_tracker.ros.tracker_node.settings import CHOICES, NodeSettings
from visual_tracker.trackers import create_tracker, tracker_type
from visual_tracker.trackers.settings import Setting, Settings


class Configuration(NamedTuple):
    node: NodeSettings
    trackers: Mapping[str, Settings]
    """Of the trackers that were chosen or given a setting. The others are not even imported."""

    @property
    def tracker_settings(self) -> dict[str, Any]:
        return dataclasses.asdict(self.trackers[self.node.tracker])

    def changed(self, name: str, value: Any) -> Configuration:
        """This with one parameter changed; ValueError names the cause."""
        value = list(value) if isinstance(value, (array.array, tuple)) else value
        tracker, dot, key = name.partition(".")
        if dot:
            settings = _replaced(self._settings_of(tracker), key, value)
            return Configuration(self.node, {**self.trackers, tracker: settings})
        node = _replaced(self.node, name, value)
        return Configuration(node, {**self.trackers, node.tracker: self._settings_of(node.tracker)})

    def describe(self) -> dict[str, tuple[Setting, Any]]:
        """Each parameter's description and value, by name."""
        groups = {"": self.node} | {f"{name}.": settings for name, settings in self.trackers.items()}
        return {
            prefix + entry.name: (entry, getattr(settings, entry.name))
            for prefix, settings in groups.items()
            for entry in settings.describe()
        }

    def _settings_of(self, tracker: str) -> Settings:
        return self.trackers.get(tracker) or tracker_type(tracker).settings_type()


class TrackerParameters:
    """The node must allow undeclared parameters, and declare its overrides automatically."""

    def __init__(self, node: Node, on_change: Callable[[Configuration, Configuration], None]) -> None:
        """`on_change` gets the old and the new configuration, and may refuse the new one with ValueError."""
        self._node, self._on_change = node, on_change
        self._declaring = False
        self.current = self._from_overrides()
        self._declare()
        node.add_on_set_parameters_callback(self._on_set)
        in_force = dataclasses.asdict(self.current.node) | {
            f"{self.current.node.tracker}.{name}": value for name, value in self.current.tracker_settings.items()
        }
        node.get_logger().info("Settings: " + ", ".join(f"{name}={value!r}" for name, value in in_force.items()))

    def _from_overrides(self) -> Configuration:
        """A bad value is named and left at its default, so that the node still comes up and can be corrected."""
        configuration, default = Configuration(NodeSettings(), {}), NodeSettings().tracker
        for name, parameter in self._node.get_parameters_by_prefix("").items():
            if not name.startswith(ROS_OWN):
                self._node.undeclare_parameter(name)
                try:
                    configuration = configuration.changed(name, parameter.value)
                except ValueError as error:
                    self._node.get_logger().error(f"Ignoring the parameter {name}: {error}")
        configuration = configuration.changed("tracker", configuration.node.tracker)
        try:
            create_tracker(configuration.node.tracker, **configuration.tracker_settings)
        except ValueError as error:
            self._node.get_logger().error(f"Using {default} in place of {configuration.node.tracker}: {error}")
            return configuration.changed("tracker", default)
        return configuration

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        if self._declaring:
            return SetParametersResult(successful=True)
        changes = {
            parameter.name: parameter.value for parameter in parameters if not parameter.name.startswith(ROS_OWN)
        }
        try:
            new = self.current
            for name, value in changes.items():
                new = new.changed(name, value)
            self._on_change(self.current, new)
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self.current = new
        self._declare()
        for name, value in changes.items():
            self._node.get_logger().info(f"{name} is now {value!r}")
        return SetParametersResult(successful=True)

    def _declare(self) -> None:
        self._declaring = True  # Declaring calls the callback too.
        for name, (entry, value) in self.current.describe().items():
            if not self._node.has_parameter(name):
                self._node.declare_parameter(name, value, _descriptor(name, entry), ignore_override=True)
        self._declaring = False


def _replaced(settings: Any, name: str, value: Any) -> Any:
    return settings.from_mapping(dataclasses.asdict(settings) | {name: value})


def _descriptor(name: str, entry: Setting) -> ParameterDescriptor:
    described = descriptor(entry)
    if name in CHOICES:
        described.additional_constraints = f"One of {', '.join(CHOICES[name])}"
    return described
