"""Whether a candidate is where a lost target could be. It raises the bar for taking it with the time away."""

from __future__ import annotations

import math

from visual_tracker.trackers.monitor.course import Course
from visual_tracker.trackers.monitor.evidence import Terms
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

FIRST_SPREAD, ROAMING = 0.5, 2.0
"""Target sides within which it is expected, and how many each second adds."""
MOMENT, MEMORY = 0.3, 5.0
"""Seconds: the shortest that counts, and how long a heading or an edge says anything."""
LATER_SHARE = 0.3
CUT_SHARE = 0.15
FORESEEN_FOR = 0.5
"""Seconds."""


class WhereaboutsCue:
    def __init__(self, scene: Scene, course: Course, lost_at: Pose) -> None:
        self._scene, self._course, self._since = scene, course, scene.time
        self._left_by, self.is_place_known = self._edges(lost_at), True
        self._foreseen_at = -math.inf
        self._straightness, self._speed = course.wandering

    def read(self, pose: Pose, expected: Pose, velocity: complex) -> Terms:
        """`velocity` is the candidate's, in pixels a second; 0 if it has only just been found."""
        away, side = self._scene.time - self._since, expected.box.side
        is_foreseen = self._scene.time < self._foreseen_at + FORESEEN_FOR and expected.distance(pose) < FIRST_SPREAD
        heading = self._course.at(self._scene.time)[1]
        agreement = (velocity * heading.conjugate()).real / (abs(velocity) ** 2 + abs(heading) ** 2 + side**2 / 4)
        recent = math.exp(-away / MEMORY)
        left = recent if self._left_by else 0.0
        # A target that darts about says little by its heading, and may soon be anywhere.
        spread = FIRST_SPREAD + ROAMING * away + (1 - self._straightness) * self._speed / side * MOMENT
        return {
            # Each place that the search tries is another chance of a false match, but later ones are mostly not new.
            "away": -math.log1p(min(away, MEMORY) / MOMENT) - LATER_SHARE * math.log(max(away / MEMORY, 1.0)),
            "distance": -math.log1p(expected.distance(pose) / spread) * self.is_place_known,
            "heading": recent * self._straightness**2 * agreement,
            "foreseen": recent * is_foreseen,
            "left": -left,
            "other_edge": 0.0 if self._left_by & self._edges(pose) else -left,
        }

    def foresee(self) -> None:
        """The place where the target should be by the robot's odometry has just come into view."""
        self._foreseen_at = self._scene.time

    def forget_place(self) -> None:
        """The picture has jumped, and nothing says where to."""
        self._left_by, self.is_place_known = set(), False

    def forget_edge(self) -> None:
        """The camera has turned, so a target that had left may be back anywhere."""
        if self._left_by:
            self.forget_place()

    def _edges(self, pose: Pose) -> set[str]:
        """People leave sideways, and stand with their feet at the bottom edge, so that one must cut them to count."""
        box, scene = pose.upright, self._scene
        gaps = {
            "left": box.x - box.width / 2,
            "right": scene.width - box.x - 1.5 * box.width,
            "top": box.y + CUT_SHARE * box.height,
            "bottom": scene.height - box.y - (1 - CUT_SHARE) * box.height,
        }
        return {edge for edge, gap in gaps.items() if gap < 0}
