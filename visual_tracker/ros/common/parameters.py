"""A Settings class as a node's ROS parameters."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any, Generic

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from visual_tracker.media.urls import without_secrets
from visual_tracker.trackers.settings import Setting, SomeSettings, is_known, unknown_name

ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides.")


class NodeParameters(Generic[SomeSettings]):
    """`current` holds the settings in force. A bad value or a misspelt name is ValueError, or later refused."""

    def __init__(
        self,
        node: Node,
        settings_type: type[SomeSettings],
        adjustable: Collection[str] | None = (),
        on_change: Callable[[SomeSettings, Collection[str]], None] = lambda *_: None,
    ) -> None:
        """Only the `adjustable` can be set while the node runs; with None, all.

        `on_change` then gets the new settings and the names that were set, and may refuse them with ValueError.
        """
        self._node, self._adjustable, self._on_change = node, adjustable, on_change
        self.current = settings_type()
        # Private, because rclpy's public way to list overrides declares them, which broadcasts a stream's password.
        given = _values(node._parameter_overrides.values())
        for name in [name for name in given if not (is_known(name, ROS_OWN) or settings_type.takes(name))]:
            node.get_logger().warning(f"Ignoring an {unknown_name('parameter', name, self.current.parameters())}")
            del given[name]
        self.current = self._changed(given)
        self._declare()
        node.add_on_set_parameters_callback(self._on_set)
        in_force = (f"{name}={_shown(value)!r}" for name, (_, value) in self.current.parameters().items())
        node.get_logger().info(f"Settings: {', '.join(in_force)}")

    def _changed(self, given: Mapping[str, Any]) -> SomeSettings:
        try:
            return self.current.changed(given)
        except ValueError as error:
            raise ValueError(_shown(str(error))) from None

    def _declare(self) -> None:
        self._is_declaring = True  # Declaring calls the callback too.
        for name, (entry, value) in self.current.parameters().items():
            if not self._node.has_parameter(name):
                described = _descriptor(entry, read_only=self._adjustable is not None and name not in self._adjustable)
                self._node.declare_parameter(name, _shown(value), described, ignore_override=True)
        self._is_declaring = False

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        if not self._is_declaring and (given := _values(parameters)):
            try:
                new = self._changed(given)
                self._on_change(new, given.keys())
            except ValueError as error:
                return SetParametersResult(successful=False, reason=str(error))
            self.current = new
            self._declare()
            self._node.get_logger().info(", ".join(f"{name} is now {value!r}" for name, value in given.items()))
        return SetParametersResult(successful=True)


def _values(parameters: Collection[Parameter]) -> dict[str, Any]:
    return {parameter.name: parameter.value for parameter in parameters if not parameter.name.startswith(ROS_OWN)}


def _descriptor(entry: Setting, read_only: bool) -> ParameterDescriptor:
    # Dynamic typing lets an integer stand for a float; the settings check the type themselves.
    described = ParameterDescriptor(description=entry.description, dynamic_typing=True, read_only=read_only)
    if entry.choices:
        described.additional_constraints = f"One of {', '.join(entry.choices)}"
    elif entry.limits and isinstance(entry.default, float):
        low, high = map(float, entry.limits)
        described.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    elif entry.limits:
        described.integer_range = [IntegerRange(from_value=int(entry.limits[0]), to_value=int(entry.limits[1]))]
    return described


def _shown(value: Any) -> Any:
    return without_secrets(value) if isinstance(value, str) and not value.startswith("file://") else value
