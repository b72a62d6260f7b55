"""Getting a lost target back.

One candidate is followed from frame to frame, and the search may replace it with a better one. The first is whatever
the tracker was following, and a branch of the filters goes on learning it, in case the target only changed its
appearance. Only the model from before the loss ever says whether a candidate is the target.
"""

from __future__ import annotations

import math

from visual_tracker.appearance.correlation import CorrelationModel
from visual_tracker.trackers.context import Context
from visual_tracker.trackers.monitor.course import Course
from visual_tracker.trackers.monitor.cues.whereabouts import MOMENT, WhereaboutsCue
from visual_tracker.trackers.monitor.evidence import TAKE_ABOVE, TAKE_APPEARANCE_ABOVE, TAKE_AT_ONCE_ABOVE, Terms, weigh
from visual_tracker.trackers.monitor.locator import Locator
from visual_tracker.trackers.monitor.model import Sighting, TargetModel
from visual_tracker.trackers.monitor.motion import Motion
from visual_tracker.trackers.monitor.search import Search
from visual_tracker.vision.poses import Pose

FIRST_DOUBT, BELIEF_RATE = 0.7, 0.3
GUIDE_WEIGHT = 0.5
HOPELESS_BELOW, GUESS_ABOVE, PLAUSIBLE_ABOVE = -9.0, -5.0, -2.0
STRONG_ABOVE, UNMISTAKABLE_ABOVE = 2.0, 4.0
"""Evidence by appearance. Watching so good a candidate for longer would only delay it."""
LOYALTY = 0.5
"""Evidence by which a new candidate must beat the first."""
GONE_ABOVE = 0.3
"""The share of the first candidate that is outside the image."""
SHAPE_PULL = 0.05
"""Clutter bends a candidate's shape at random, so each frame pulls it back toward the target's by this share."""
SAME_PLACE, SAME_SHAPE, SAME_SIZE = 0.5, 0.1, 0.1
SEARCH_EVERY = 0.05
"""Seconds."""
IDENTITY_SAY = 0.7
"""In the choice among the places that the search finds."""


class Belief:
    """The evidence for one candidate, over the frames in which it has been followed."""

    def __init__(self) -> None:
        self.evidence = self._latest = -math.inf

    def add(self, evidence: float) -> None:
        before = self.evidence if self.evidence > -math.inf else min(evidence, 0.0) - FIRST_DOUBT
        self.evidence, self._latest = before + BELIEF_RATE * (evidence - before), evidence

    @property
    def is_verified(self) -> bool:
        return self._latest > TAKE_AT_ONCE_ABOVE or min(self.evidence, self._latest) > TAKE_ABOVE


class Wait:
    """Waits for the locator to be on the target again by itself."""

    guess = None

    def __init__(self, locator: Locator, expected: Motion) -> None:
        self._locator, self._expected, self._belief = locator, expected, Belief()

    def step(self, context: Context) -> Sighting | None:
        sighting = self._locator.locate(self._expected, context.elapsed)
        self._expected.restart(sighting.pose)
        self._belief.add(sighting.evidence)
        return sighting if self._belief.is_verified else None


class Recovery:
    def __init__(
        self,
        model: TargetModel,
        locator: Locator,
        search: Search,
        expected: Motion,
        course: Course,
        start: Pose,
        guide: CorrelationModel | None,
    ) -> None:
        """`guide` has learnt whatever was followed into the loss, which is at `start`."""
        self._model, self._scene, self._locator, self._search = model, model.scene, locator, search
        self._expected, self._course, self._guide = expected, course, guide
        self._whereabouts = WhereaboutsCue(model.scene, course, start)
        self._motion, self._belief, self._found = Motion(model.scene, start), Belief(), (model.scene.time, start)
        self._search_at, self._is_pursued = 0.0, False
        self._in_view: bool | None = None
        self._put_off: Pose | None = None
        search.restart(every_size=True)

    @property
    def guess(self) -> Pose | None:
        """The candidate's pose, if that is a better guess than the target's last motion gives."""
        return self._motion.pose if self._is_unbroken or self._belief.evidence > GUESS_ABOVE else None

    @property
    def _is_unbroken(self) -> bool:
        """Whether the guide or the locator has followed the candidate ever since the loss."""
        return bool(self._guide) or self._is_pursued

    def step(self, context: Context) -> Sighting | None:
        """Look in the current frame, and return the target if it has been verified."""
        self._move_on(context)
        pull = 0.0 if self._guide else SHAPE_PULL
        near = self._motion.expected(context.elapsed).shaped_toward(self._expected.pose, pull)
        candidate = self._model.sight(near, self._guide, followed=bool(self._guide))
        pursued = self._locator.pursue(candidate, self._is_unbroken)
        candidate, self._is_pursued = pursued or candidate, pursued is not None
        self._motion.observe(candidate.pose, context.elapsed)
        since, first = self._found
        travel = complex(*candidate.pose.box.centre) - complex(*first.box.centre)
        candidate = self.judged(candidate, self._is_unbroken, travel / max(self._scene.time - since, MOMENT))
        self._belief.add(candidate.evidence)
        outside = 1 - candidate.pose.upright.visible_fraction(self._scene.width, self._scene.height)
        if self._belief.evidence < HOPELESS_BELOW or outside > GONE_ABOVE:
            self._guide = None

        searching = self._scene.time >= self._search_at
        if searching:
            self._search_at = self._scene.time + SEARCH_EVERY
        place = self._foreseen(context, candidate.pose) or self._likeliest([(0.0, each) for each in context.detected])
        place, self._put_off = place or self._put_off, None
        if searching and not place:
            place = self._searched(candidate.pose)
            if context.elapsed < SEARCH_EVERY:  # The next frame has no tile to search, so it has the time.
                place, self._put_off = None, place
        if place:
            candidate = self._better(candidate, self.judged(self._model.sight(place, followed=False), False, 0j))

        appearance = weigh(candidate.terms)
        if self._guide:
            self._guide.learn(candidate.fix, GUIDE_WEIGHT)
        is_unmistakable = appearance > UNMISTAKABLE_ABOVE and candidate.evidence > TAKE_ABOVE
        if (self._belief.is_verified or is_unmistakable) and appearance > TAKE_APPEARANCE_ABOVE:
            self._model.correlation = self._guide or self._model.correlation
            return self._best_shaped(candidate._replace(evidence=min(candidate.evidence, appearance)))
        if self.guess and not self._put_off:
            self._motion.pose = self._locator.refit(self._motion.pose, 0.0)
        return None

    def circumstances(self, sighting: Sighting, unbroken: bool, velocity: complex) -> Terms:
        """What speaks for a candidate besides its appearance. It is `unbroken` if followed ever since the loss."""
        return {
            "taking": -1.0,
            "unbroken": float(unbroken and self._whereabouts.is_place_known),
            # The cues level off where they are sure enough to keep a target. Taking one can use more.
            "strong_evidence": max(sighting.evidence - STRONG_ABOVE, 0.0),
            **self._whereabouts.read(sighting.pose, self._expected.pose, velocity),
        }

    def judged(self, sighting: Sighting, unbroken: bool, velocity: complex) -> Sighting:
        return sighting._replace(evidence=sighting.evidence + weigh(self.circumstances(sighting, unbroken, velocity)))

    def _move_on(self, context: Context) -> None:
        if context.shift:
            self._motion.shift(*context.shift)
            self._found = self._found[0], self._found[1].moved(*context.shift)
        shift = self._scene.camera_shift()
        if shift is None:
            self._whereabouts.forget_place()
        elif self._expected.is_jerked():
            self._whereabouts.forget_edge()
            self._course.shift(*shift)
        self._expected.follow_jerk()
        self._motion.follow_jerk()
        self._expected.coast(context.elapsed)
        if context.expected:
            self._expected.restart(self._expected.pose.at(*context.expected))
            self._whereabouts.forget_edge()

    def _better(self, candidate: Sighting, other: Sighting) -> Sighting:
        """The first candidate may be the target in a new guise, so it is not given up for mere clutter."""
        bar = max(self._belief.evidence, candidate.evidence)
        if other.evidence <= (max(bar + LOYALTY, PLAUSIBLE_ABOVE) if self._is_unbroken else bar):
            return candidate
        self._guide, self._belief, self._found = None, Belief(), (self._scene.time, other.pose)
        self._belief.add(other.evidence)
        self._motion.restart(other.pose)
        return other

    def _best_shaped(self, found: Sighting) -> Sighting:
        """A part of the target can pass for it at a smaller size, so the shape that it last had is tried too."""
        if found.pose.reshaping(self._expected.pose) < SAME_SHAPE:
            return found
        other = self._model.sight(self._expected.pose.at(*found.pose.box.centre), followed=bool(self._guide))
        is_better = other.evidence > weigh(found.terms) and other.pose.distance(found.pose) < SAME_PLACE
        return other if is_better else found

    def _foreseen(self, context: Context, candidate: Pose) -> Pose | None:
        """Where the caller expects the target, when that place has just come into view or the camera has moved."""
        if not context.expected:
            return None
        x, y = context.expected
        was_in_view, self._in_view = self._in_view, 0 <= x <= self._scene.width and 0 <= y <= self._scene.height
        is_new = self._in_view and (not was_in_view or (context.shift is not None and abs(complex(*context.shift)) > 1))
        if self._in_view and was_in_view is False:
            self._whereabouts.foresee()
            self._belief = Belief()
        return self._expected.pose if is_new and self._expected.pose.distance(candidate) > SAME_PLACE else None

    def _searched(self, candidate: Pose) -> Pose | None:
        place = self._course.at(self._scene.time)[0]
        middle = self._expected.pose.at(place.real, place.imag).confined(self._scene.width, self._scene.height)
        places = self._search.next_places(middle)
        return self._likeliest([each for each in places if not _is_same(each[1], candidate)])

    def _likeliest(self, places: list[tuple[float, Pose]]) -> Pose | None:
        """Layouts are cheap, so they and the filter's scores choose the one place that is worth a full sighting."""
        if not places:
            return None
        scores = self._model.identity.scores([pose for _, pose in places])
        return max(zip(places, scores, strict=True), key=lambda each: each[0][0] + IDENTITY_SAY * each[1])[0][1]


def _is_same(first: Pose, second: Pose) -> bool:
    """A candidate of quite the wrong size may be sitting on the target, and must not hide it from the search."""
    return first.distance(second) < SAME_PLACE and abs(math.log(first.box.side / second.box.side)) < SAME_SIZE
