"""Why a camera's stamps may be far from the node's clock, which makes a controller take fresh results for stale."""

from __future__ import annotations

from visual_tracker.stamps import SECOND

TOLERANCE = 0.25
"""Seconds, as are the rest. Half of what follow_node allows, as tracking and delivery add to it."""
USB_CAM_OFFSET = 1.2
OTHER_CLOCK = 86400.0

_CURE = "set use_arrival_time to true"


def stamp_problem(stamp_ns: int, arrival_ns: int) -> str:
    """The offset with its likely cause and cure; empty if it is small."""
    offset = (arrival_ns - stamp_ns) / SECOND
    if not arrival_ns:
        return "use_sim_time is set, and /clock has not been heard. Play a bag with --clock, or bridge the simulator's."
    if not stamp_ns:
        return f"Frames have no stamps. Mend the driver, or {_CURE}."
    if abs(offset) <= TOLERANCE:
        return ""
    if abs(offset) > OTHER_CLOCK:
        cause = f"That is another clock. Set use_sim_time only for a bag or a simulator; for a camera's own, {_CURE}."
    elif 0 < offset < USB_CAM_OFFSET:
        cause = f"usb_cam 0.8.1 is off by a constant 0 to 1 s. Unless the picture itself lags, {_CURE}."
    else:
        cause = f"The camera's clock, or its computer's, may differ. Synchronise them or, if no picture lags, {_CURE}."
    return f"Frames are stamped {abs(offset):.2f} s {'before' if offset > 0 else 'after'} they arrive. {cause}"
