"""A Settings class as a node's ROS parameters."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Collection, Mapping
from typing import Any, Generic

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from visual_tracker.media.urls import without_secrets
from visual_tracker.trackers.settings import Setting, SomeSettings, unknown_name

ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides.")


def descriptor(entry: Setting) -> ParameterDescriptor:
    # Dynamic typing lets an integer stand for a float; the settings check the type themselves.
    described = ParameterDescriptor(description=entry.description, dynamic_typing=True)
    if entry.limits and isinstance(entry.default, float):
        low, high = map(float, entry.limits)
        described.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    elif entry.limits:
        described.integer_range = [IntegerRange(from_value=int(entry.limits[0]), to_value=int(entry.limits[1]))]
    return described


class NodeParameters(Generic[SomeSettings]):
    """`current` holds the settings in force. A bad value at start-up raises ValueError, and later is refused."""

    def __init__(
        self,
        node: Node,
        settings_type: type[SomeSettings],
        adjustable: Collection[str] = (),
        on_change: Callable[[Collection[str]], None] = lambda _: None,
    ) -> None:
        """Only the `adjustable` can be set while the node runs; `on_change` then hears their names."""
        self._entries, self._on_change = {entry.name: entry for entry in settings_type.describe()}, on_change
        self.current = settings_type()
        # rclpy's public way to list overrides declares them, which would broadcast a stream's password.
        given = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
        for name in given:
            if name not in self._entries and not name.startswith(ROS_OWN):
                node.get_logger().warning(f"Ignoring an {unknown_name('parameter', name, self._entries)}")
        self._change(given)

        shown = {name: _shown(value) for name, value in dataclasses.asdict(self.current).items()}
        for name, value in shown.items():
            described = descriptor(self._entries[name])
            described.read_only = name not in adjustable
            node.declare_parameter(name, value, described, ignore_override=True)
        node.add_on_set_parameters_callback(self._on_set)
        node.get_logger().info("Settings: " + ", ".join(f"{name}={value!r}" for name, value in shown.items()))

    def _change(self, values: Mapping[str, Any]) -> None:
        changes = {name: value for name, value in values.items() if name in self._entries}
        for name, value in changes.items():
            if isinstance(self._entries[name].default, str) and type(value) is int:
                changes[name] = str(value)  # YAML makes a number of camera 0 and of class 0
        try:
            self.current = dataclasses.replace(self.current, **changes)
        except ValueError as error:
            raise ValueError(_shown(str(error))) from None

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        values = {parameter.name: parameter.value for parameter in parameters}
        try:
            self._change(values)
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._on_change(values.keys())
        return SetParametersResult(successful=True)


def _shown(value: Any) -> Any:
    return without_secrets(value) if isinstance(value, str) and not value.startswith("file://") else value
