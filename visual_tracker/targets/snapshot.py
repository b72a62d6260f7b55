"""What is known of every target in one frame. NaN marks what is unknown."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from visual_tracker.trackers import Result
from visual_tracker.vision.arrays import Array, Image

UNKNOWN_POINT = (math.nan, math.nan, math.nan)


def line_of_sight(yaw: float, pitch: float) -> Array:
    """The unit vector in the optical frame that has this bearing."""
    return np.array([-math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch)])


def bearing(x: float, y: float, z: float = 1.0) -> tuple[float, float]:
    """Yaw, then pitch, that turn the optical axis onto a point of the optical frame."""
    return -math.atan2(x, z), math.atan2(y, math.hypot(x, z))


@dataclass(frozen=True)
class Place:
    """Where a target is, seen from the camera. The units and signs are those of the TargetBox message."""

    yaw: float = math.nan
    pitch: float = math.nan
    yaw_rate: float = math.nan
    pitch_rate: float = math.nan
    range: float = math.nan
    position: tuple[float, float, float] = UNKNOWN_POINT

    @property
    def direction(self) -> Array:
        return line_of_sight(self.yaw, self.pitch)


@dataclass(frozen=True)
class WorldState:
    """A target's middle in the world frame, in metres and seconds."""

    position: tuple[float, float, float]
    velocity: tuple[float, float, float]
    covariance: Array = field(compare=False, repr=False)
    """6×6, of the position and then the velocity."""


@dataclass(frozen=True)
class Forecast:
    """What the camera's known motion tells a tracker, in pixels. The fields are those of its Context."""

    shift: tuple[float, float] | None = None
    expected: tuple[float, float] | None = None


@dataclass(frozen=True)
class Sighting:
    id: int
    result: Result
    velocity: tuple[float, float] = (math.nan, math.nan)
    """Of the centre, in pixels a second."""
    truncated: bool = False
    whole_height: bool = True
    """The box spans the target from top to bottom: no edge cuts it now, or did when it was chosen."""
    follows_size: bool = True
    """Every tracker that it has had lets the box grow and shrink with the target."""
    time_since_seen: float = 0.0
    interference_duration: float = 0.0
    place: Place = Place()
    world: WorldState | None = None

    @property
    def claimed(self) -> bool:
        return self.result.found

    @property
    def status(self) -> str:
        """The state with its causes, such as `LOST (occlusion)`."""
        causes = ", ".join(self.result.interference.causes)
        return self.result.state.name + (f" ({causes})" if causes else "")


@dataclass(frozen=True)
class Snapshot:
    stamp_ns: int
    image_width: int
    image_height: int
    primary_id: int
    """0 for none."""
    targets: tuple[Sighting, ...]
    image: Image | None = field(default=None, compare=False, repr=False)
    """The frame itself, not a copy, in which Geometry checks the boxes' sizes."""

    @property
    def primary(self) -> Sighting | None:
        return next((target for target in self.targets if target.id == self.primary_id), None)
