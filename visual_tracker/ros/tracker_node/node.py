"""tracker_node: a managed node that follows chosen targets in a camera's frames."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from visual_tracker.ros.common.parameters import NodeParameters
from visual_tracker.ros.common.running import await_delivery, run_node
from visual_tracker.ros.common.subscriptions import STEADY_CLOCK
from visual_tracker.ros.tracker_node import diagnostics
from visual_tracker.ros.tracker_node.outputs import TrackerOutputs
from visual_tracker.ros.tracker_node.session import TrackerSession
from visual_tracker.ros.tracker_node.settings import NodeSettings
from visual_tracker.ros.tracker_node.target_files import TargetServices, left_in
from visual_tracker.srv import RemoveTarget, SetTarget
from visual_tracker.stamps import nanoseconds
from visual_tracker.targets import TargetSet
from visual_tracker.threads import limit_opencv_threads


class TrackerNode(LifecycleNode):
    def __init__(self) -> None:
        super().__init__("tracker", allow_undeclared_parameters=True)  # for the trackers that are not yet imported
        self._session: TrackerSession | None = None
        self._settings = NodeParameters(self, NodeSettings, None, self._on_change)
        settings = self._settings.current
        self._targets = TargetSet(settings.tracker, settings.tracker_settings, self._on_fault)
        settings.set_up_targets(self._targets)
        left_in(settings.target_file)  # A file that cannot be used stops the node now, with its cause.
        self._outputs = TrackerOutputs(self)
        self._diagnostics = diagnostics.Diagnostics(self)
        self.create_timer(diagnostics.PERIOD, self._report, clock=STEADY_CLOCK)
        self.create_service(SetTarget, "~/set_target", self._set_target)
        self.create_service(RemoveTarget, "~/remove_target", self._remove_target)
        TargetServices(self, self._targets, lambda saved, add: self._active_session().recall(saved, add))
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = self._refusing_invalid(service.callback)
        if settings.autostart:
            self.trigger_configure()
            self.trigger_activate()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        settings = self._settings.current
        try:
            saved = left_in(settings.target_file)
        except ValueError as error:
            self.get_logger().error(str(error))
            return TransitionCallbackReturn.FAILURE
        if saved:
            self.get_logger().info(f"Looking for the target in {settings.target_file}; it is LOST until it is verified")
            self._targets.recall(saved)
        elif settings.initial_box:
            self._targets.select(settings.initial_box)
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._diagnostics.restart()
        settings = self._settings.current
        self._session = TrackerSession(self, settings, self._targets, self._outputs, self._diagnostics)
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._close_session()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._close_session()
        self._targets.clear()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_cleanup

    def close(self) -> None:
        self._close_session()
        await_delivery(self._outputs.targets)

    def _close_session(self) -> None:
        session, self._session = self._session, None
        if session:
            session.close()

    def _active_session(self) -> TrackerSession:
        if self._session is None:
            raise ValueError("the node is not active; configure and activate it first")
        return self._session

    def _set_target(self, request: SetTarget.Request, response: SetTarget.Response) -> SetTarget.Response:
        box = request.x, request.y, request.width, request.height
        try:
            response.id = self._active_session().select(box, nanoseconds(request.stamp), request.add)
            response.success, response.message = True, f"following target {response.id}"
        except ValueError as error:
            response.message = str(error)
        return response

    def _remove_target(self, request: RemoveTarget.Request, response: RemoveTarget.Response) -> RemoveTarget.Response:
        try:
            self._active_session().remove(request.id)
            response.success, response.message = True, f"removed {f'target {request.id}' if request.id else 'all'}"
        except ValueError as error:
            response.message = str(error)
        return response

    def _on_change(self, new: NodeSettings, _: object) -> None:
        old = self._settings.current
        if new.target_file != old.target_file:
            raise ValueError("target_file is set at start-up only; use the services save_target and load_target")
        is_new_tracker = (new.tracker, new.tracker_settings) != (old.tracker, old.tracker_settings)
        if is_new_tracker:
            self._targets.use_tracker(new.tracker, new.tracker_settings)
        if new.initial_box not in ("", old.initial_box):
            try:
                (self._session or self._targets).select(new.initial_box)
            except ValueError:
                if is_new_tracker:
                    self._targets.use_tracker(old.tracker, old.tracker_settings)
                raise
        new.set_up_targets(self._targets)
        if self._session:
            self._session.apply(new)

    def _on_fault(self, target_id: int, error: Exception) -> None:
        cause = error if isinstance(error, ValueError) else "".join(traceback.format_exception(error))
        self.get_logger().error(f"Cannot follow target {target_id}; select it again: {cause}")

    def _report(self) -> None:
        session, tracker = self._session, self._settings.current.tracker
        self._diagnostics.report(session.inputs if session else None, tracker)

    def _refusing_invalid(self, change_state: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        """rclpy lets a request for a transition that the state does not have end the node."""

        def guarded(request: ChangeState.Request, response: ChangeState.Response) -> ChangeState.Response:
            try:
                return change_state(request, response)
            except RuntimeError as error:
                self.get_logger().warning(f"Refusing the lifecycle transition: {error}")
                return response

        return guarded


def main() -> int:
    limit_opencv_threads()
    return run_node(TrackerNode)
