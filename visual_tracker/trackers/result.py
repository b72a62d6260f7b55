"""What a tracker says about one frame."""

from __future__ import annotations

import enum
import math
from dataclasses import dataclass

from visual_tracker.vision.boxes import Box


class State(enum.IntEnum):
    """The values are those of the TargetBox message."""

    LOST = 0
    """Not seen; the box is a prediction."""
    INTERFERED = 1
    """Disturbed, but at least part of it is seen in this frame."""
    TRACKING = 2
    """Seen and undisturbed."""


@dataclass(frozen=True)
class Interference:
    """Why the target is disturbed or lost. NaN marks what was not measured."""

    occlusion: bool = False
    illumination: bool = False
    large_motion: bool = False
    out_of_view: bool = False
    occluded_fraction: float = math.nan
    view_scores: tuple[float, float, float] = (math.nan, math.nan, math.nan)
    """Small, medium and large view; 1 is normal."""

    @property
    def causes(self) -> tuple[str, ...]:
        """The names of the flags that are set."""
        return tuple(name for name in CAUSES if getattr(self, name))


CAUSES = ("occlusion", "illumination", "large_motion", "out_of_view")


@dataclass(frozen=True)
class Result:
    box: Box
    state: State
    confidence: float
    """The chance that the box overlaps the target by more than 0.5."""
    interference: Interference = Interference()

    @property
    def found(self) -> bool:
        """Whether the target was seen in this frame. If not, the box is only a prediction."""
        return self.state != State.LOST
