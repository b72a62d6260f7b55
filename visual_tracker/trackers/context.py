"""What is known of a frame, besides its pixels."""

from collections.abc import Sequence
from typing import NamedTuple

from visual_tracker.vision.poses import Pose

MAX_ZOOM = 10.0
MAX_COORDINATE = 1e5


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

    def plausible(self) -> "Context":
        """Without what no camera can do, and a broken calibration or transform gives. OpenCV would crash on it."""
        shift, expected = (
            pixels if pixels and all(abs(each) < MAX_COORDINATE for each in pixels) else None
            for pixels in (self.shift, self.expected)
        )
        return self._replace(
            zoom=self.zoom if 1 / MAX_ZOOM < self.zoom < MAX_ZOOM else 1.0, shift=shift, expected=expected
        )
