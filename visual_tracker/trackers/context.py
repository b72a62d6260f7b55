"""What is known of a frame, besides its pixels."""

from typing import NamedTuple


class Context(NamedTuple):
    elapsed: float = 0.0
    """Seconds since the last frame. The tracker works it out from the stamps."""
    zoom: float = 1.0
    """The focal length in pixels, over the last frame's."""
