"""What is known of a frame, besides its pixels."""

from collections.abc import Sequence
from typing import NamedTuple

from visual_tracker.vision.poses import Pose


class Context(NamedTuple):
    elapsed: float = 0.0
    """Seconds since the last frame. The tracker works it out from the stamps."""
    zoom: float = 1.0
    """The focal length in pixels, over the last frame's."""
    shift: tuple[float, float] | None = None
    """Pixels right and down by which the camera's known motion has moved the target's place since the last frame."""
    expected: tuple[float, float] | None = None
    """The pixel where a lost target should now be. It may be outside the image."""
    detected: Sequence[Pose] = ()
    """What a detector has just found besides the target. The monitor fills it in from `add_detections`."""
