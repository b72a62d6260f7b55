"""Who the target is, kept apart from how it looks just now: its colour layout and its texture, against distractors'.

Both are learnt slowly. A sighting enters the galleries only after a probation in which the target was not lost, so a
box that has slid onto something else cannot vouch for itself.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from visual_tracker.appearance.descriptors import Describer
from visual_tracker.appearance.gallery import Gallery, Match
from visual_tracker.appearance.layouts import colour_layouts
from visual_tracker.trackers.monitor.evidence import Terms, ramp
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

FIRST_SIZES = (1.0, 0.85, 1.15)
AROUND = ((1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0))
"""Box sizes to the places that are learnt as distractors in turn: what is about to cover the target is there first."""
APART_BELOW = 0.2
"""Overlap with the target."""
REMEMBER_EVERY, DETECTED_EVERY, PROBATION = 0.2, 0.35, 0.6
HASTE = 0.25
"""Just after the start or a step in the light, both of those are at most this share of the time since."""
FIRST_SCORE = 0.8
TEXTURE_SAY, TEXTURE_GAIN, DRAB_BETWEEN = 0.6, 1.4, (0.83, 0.92)
"""In grey or drab footage all layouts are alike, by these cosines. Texture then has this share in the score."""
CLEAN_DROP, DOUBTFUL_DROP = 0.2, 0.35
"""Shares of its running mean by which the score falls. A frame is learnt fully before the first, and not past the
second. Every second of doubt adds SLACK to both, or a target that has really changed would never be learnt again."""
SLACK = 0.1
LONE_SLACK = 0.1
"""More each second where nothing else has the target's texture."""
NOVEL_SLACK, UNKNOWN_BETWEEN, OWN_BETWEEN = 0.6, (0.75, 0.65), (0.15, 0.25)
"""More for colours that are no distractor's, by this cosine, on a texture with this margin: the light has changed."""
FIRST_SLACK, SETTLING = 0.8, 1.0
"""More slack at the start, when little is known of the target, and the seconds over which it fades."""
RELIT_SCORE, RELIT_FOR = 0.7, 0.5
"""The share of its usual score that new light leaves the target, and for how many seconds."""
CLUTTER = 0.2
"""The cosine in texture that some part of any picture reaches."""
CROWD_FADING, LONE_BELOW, CROWDED_ABOVE = 0.97, 0.1, 0.3
FALL_IN_CROWD = 0.5
"""The share of its rate at which the running mean falls in a crowd, where a slide is gradual."""
THREAT_ABOVE, CLEAR_LEAD, CLEAR_ABOVE = 0.25, 0.1, 0.8
"""A neighbour's score, the target's lead over it, and the target's share of its usual score."""


class Likeness(NamedTuple):
    """How one place compares with the galleries."""

    layout: Array
    texture: Array
    """(channels, rows, columns)."""
    by_layout: Match
    by_texture: Match
    neighbour: float
    """The best score by layout of the other places nearby."""
    neighbour_layout: Array


class Probation(NamedTuple):
    seen_at: float
    due_at: float
    likeness: Likeness


class IdentityCue:
    def __init__(self, scene: Scene, pose: Pose) -> None:
        self._scene, self.describer = scene, Describer(pose.box)
        layouts, textures = self.describer.layouts_and_textures(
            self._scene, [*(pose.grown(size) for size in FIRST_SIZES), *(pose.slid(*step) for step in AROUND)]
        )
        first = len(FIRST_SIZES)
        self._layouts = Gallery(layouts[:first], layouts[first:])
        self._textures = Gallery(textures[:first], textures[first:])
        self.crowding = 0.0
        """The best score by texture that a distractor has lately had before it was learnt."""
        self._mean = FIRST_SCORE
        self._sameness = self._layouts.compare(layouts[:1])[0].distractor
        """The running mean of the cosine between the target's layout and the nearest distractor's."""
        self._on_probation: list[Probation] = []
        self._clean_at = self._remember_at = self._detected_at = 0.0
        self._turn = 0

    @property
    def loneness(self) -> float:
        """From 1, where nothing else has had the target's texture, to 0 in a crowd."""
        return ramp(self.crowding, CROWDED_ABOVE, LONE_BELOW)

    def choose(self, poses: Sequence[Pose], merits: Sequence[float], say: float) -> tuple[int, Likeness]:
        """The best of some places. The target's layout multiplies a merit by e to the power `say`."""
        layouts = colour_layouts(self._scene, poses)
        matches = self._layouts.compare(layouts)
        scores = [min(max(match.score, 0.0), 1.0) for match in matches]
        best = max(range(len(poses)), key=lambda index: merits[index] * math.exp(say * scores[index]))
        texture = self.describer.descriptors(self._scene, [poses[best]])
        by_texture = self._textures.compare(texture.reshape(1, -1))[0]
        scores[best] = 0.0
        second = scores.index(max(scores))
        return best, Likeness(layouts[best], texture[0], matches[best], by_texture, scores[second], layouts[second])

    def scores(self, poses: Sequence[Pose]) -> list[float]:
        """By layout alone, which is cheap."""
        return [match.score for match in self._layouts.compare(colour_layouts(self._scene, poses))]

    def read(self, likeness: Likeness) -> Terms:
        layout, score = likeness.by_layout, self._score(likeness)
        return {
            "layout_margin": math.log((1.02 - layout.distractor) / (1.02 - layout.target)),
            # A fall says most where the score has been steadily high.
            "layout_drop": self._mean * min(score - self._mean, 0.0),
            # Where other things have the target's texture, as people do, only the layout tells them apart.
            "layout_in_crowd": self.crowding * (min(score, 1.0) - 0.5),
            "neighbour": -likeness.neighbour,
            "texture_margin": min(_texture_margin(likeness), 0.3),
            "relit": self._relit,
        }

    def cleanness(self, likeness: Likeness) -> float:
        """From 1, for a sighting that shows the target alone, to 0 for one that may hold something else too."""
        now = self._scene.time
        easing = SLACK + LONE_SLACK * self.loneness
        slack = easing * (now - self._clean_at) + FIRST_SLACK * math.exp(-((now / SETTLING) ** 2)) + self._relit
        unknown = ramp(likeness.by_layout.distractor, *UNKNOWN_BETWEEN)
        slack += NOVEL_SLACK * min(unknown, ramp(_texture_margin(likeness), *OWN_BETWEEN))
        drop = 1 - self._score(likeness) / self._mean - slack
        return ramp(drop, DOUBTFUL_DROP, CLEAN_DROP)

    def learn(self, likeness: Likeness, rate: float) -> None:
        if self.cleanness(likeness) == 1:
            self._clean_at = self._scene.time
        self._sameness += rate * (likeness.by_layout.distractor - self._sameness)
        change = self._score(likeness) - self._mean
        if change < 0:
            rate *= FALL_IN_CROWD + (1 - FALL_IN_CROWD) * self.loneness
        self._mean = max(self._mean + rate * change, 0.05)

    def note_neighbour(self, likeness: Likeness) -> None:
        """A look-alike beside a clear target is learnt at once. They may be about to cross."""
        own = likeness.by_layout.score
        if THREAT_ABOVE < likeness.neighbour < own - CLEAR_LEAD and own > CLEAR_ABOVE * self._mean:
            self._layouts.learn([], [likeness.neighbour_layout])

    def remember(self, likeness: Likeness, target: Pose, neighbours: Sequence[Pose]) -> None:
        """Call on each sure sighting. Now and then it is put on probation, and its neighbours are learnt."""
        now = self._scene.time
        if now < self._remember_at:
            return
        hasty = HASTE * min(now, self._scene.since_light_step)
        self._remember_at, self._turn = now + min(REMEMBER_EVERY * (1 + self.loneness), hasty), self._turn + 1
        self._on_probation.append(Probation(now, now + min(PROBATION, hasty), likeness))
        served = [each.likeness for each in self._on_probation if each.due_at <= now]
        self._on_probation = [each for each in self._on_probation if each.due_at > now]
        beside = target.slid(*AROUND[self._turn % len(AROUND)])
        self.note_distractors([*neighbours, beside], target, served, self._score(likeness))

    def note_detected(self, places: Sequence[Pose], target: Pose) -> None:
        """As `note_distractors`, at a cost that does not grow with the detector's rate."""
        if self._scene.time >= self._detected_at + DETECTED_EVERY:
            self._detected_at = self._scene.time
            self.note_distractors(places, target)

    def note_distractors(
        self, places: Sequence[Pose], target: Pose, served: Sequence[Likeness] = (), below: float = math.inf
    ) -> None:
        """What is seen elsewhere while the target is in sight is not the target, if it scores `below` the target."""
        others = [place for place in places if overlap(place.upright, target.upright) < APART_BELOW]
        if not others:
            return
        layouts, textures = self.describer.layouts_and_textures(self._scene, others)
        scores = [match.score for match in self._layouts.compare(layouts)]
        by_texture = max(match.score for match in self._textures.compare(textures))
        self.crowding = max(CROWD_FADING * self.crowding, min(by_texture, 0.5))
        sure = [score < below for score in scores]
        self._admit(served, list(layouts[sure]), list(textures[sure]))

    def recall(self, image: Image, box: Box) -> None:
        """Learn the target in a picture from before this stream."""
        layouts, textures = self.describer.layouts_and_textures(Scene(image), [Pose(box)])
        self._layouts.learn(list(layouts), [])
        self._textures.learn(list(textures), [])

    def roll_back(self, until: float) -> None:
        """The target is lost. Its last sightings are the best guide to it, but those after `until` are suspect."""
        self._admit([each.likeness for each in self._on_probation if each.seen_at <= until])
        self._on_probation = []

    def _admit(self, served: Sequence[Likeness], layouts: Sequence[Array] = (), textures: Sequence[Array] = ()) -> None:
        self._layouts.learn([each.layout for each in served], layouts)
        self._textures.learn([each.texture.ravel() for each in served], textures)

    @property
    def _relit(self) -> float:
        return math.exp(-((self._scene.since_light_step / RELIT_FOR) ** 2))

    def _score(self, likeness: Likeness) -> float:
        score = likeness.by_layout.score
        score += TEXTURE_SAY * ramp(self._sameness, *DRAB_BETWEEN) * (TEXTURE_GAIN * likeness.by_texture.score - score)
        return score + self._relit * max(RELIT_SCORE * self._mean - score, 0.0)


def _texture_margin(likeness: Likeness) -> float:
    return likeness.by_texture.target - max(likeness.by_texture.distractor, CLUTTER)
