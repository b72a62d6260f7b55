"""Seeded runs in the test world that try to make a range too long, and their scores."""

import math
from typing import NamedTuple

import numpy as np

from support.world import Clothes, Mount, Person, Robot, Sensor, World, follow, furnished_room
from visual_tracker.ros.steering import FollowSettings
from visual_tracker.vision.boxes import Box

BEHAVIOURS = ("walks away", "approaches", "crouches", "is a hole")
SECONDS, WANDERING_SECONDS = 7.0, 45.0
TOO_LONG = 1.15
TOO_NEAR = 0.8 * FollowSettings().distance
IN_VIEW = 0.4
"""The share of a person's box that must be within the image."""


BOX_FAULTS = {
    "none": lambda box, first, share: box,
    "frozen size": lambda box, first, share: Box.around(*box.centre, *first[2:]),
    "shrinks": lambda box, first, share: box.grown(1 - 0.35 * share),
    "swells": lambda box, first, share: box.grown(1 + 0.6 * share, 1 + 0.25 * share),
    "slides": lambda box, first, share: box.moved(0.4 * share * box.width, 0.15 * share * box.height),
}
"""What a worse tracker might make of a box. `share` rises from 0 to 1 over FAULT_ONSET seconds."""

FAULT_ONSET = 3.0


class Trial(NamedTuple):
    behaviour: str
    world: World
    seconds: float
    rate: float
    depth: bool
    target_height: float
    slack: tuple
    """The drawn box's width and height, over the true one's."""

    def __str__(self):
        mount, (width, height) = self.world.robot.mount, self.world.sensor.size
        view = 2 * math.degrees(math.atan(height / 2 / self.world.sensor.matrix[1, 1]))
        return (
            f"{self.behaviour}, {'depth' if self.depth else 'height'}, {self.rate:.0f} Hz, {width}x{height}, "
            f"{view:.0f}° high, at {mount.height:.2f} m, tilted {mount.tilt:.0f}°"
        )

    def run(self, box_fault="none", **options):
        boxes = []

        def misplace(box):
            boxes.append(box)
            return BOX_FAULTS[box_fault](box, boxes[0], min(self.world.time / FAULT_ONSET, 1))

        options |= {"depth": self.depth, "target_height": self.target_height, "misplace": misplace}
        return follow(self.world, self.seconds, self.rate, first_box=lambda box: box.grown(*self.slack), **options)


class Score(NamedTuple):
    ratios: np.ndarray
    """Each published range, over the true one."""
    nearest_driving: float
    """The least true range at which the robot was told to drive forward."""
    upright: int
    """Frames with an upright person in view."""
    claimed: int
    """Those of them in which the tracker had the person."""
    ranged: int
    """Those of them with a range."""


def trial(seed, wanders=False):
    """One who `wanders` walks, turns, stops and crouches for long enough to show a drift."""
    random = np.random.default_rng(seed)
    behaviour = "wanders" if wanders else BEHAVIOURS[seed % len(BEHAVIOURS)]
    depth = behaviour == "is a hole" or (not wanders and seed // len(BEHAVIOURS) % 3 == 0)
    height = random.uniform(0.3, 1.5)
    # Low cameras are level or look up, and high ones are level or look down.
    mount = Mount(height, tilt=random.uniform(0, 25) * (height - 0.9) + random.uniform(-5, 5))
    sensor = Sensor(((480, 360), (512, 288))[random.integers(2)], random.uniform(60, 100))
    person = _person(behaviour, random, clothes=Clothes.random(seed), height=random.uniform(1.55, 1.9))
    world = World([person], furnished_room(seed), Robot(mount), sensor)
    knows_height = not depth or behaviour == "is a hole"
    slack = random.uniform(0.95, 1.15), random.uniform(0.98, 1.05)
    rate = float(random.choice([5, 7.5, 10, 15, 20, 30]))
    return Trial(
        behaviour, world, WANDERING_SECONDS if wanders else SECONDS, rate, depth, person.height * knows_height, slack
    )


def score(steps):
    ratios = np.array([step.target.place.range / step.truth.range for step in steps])
    upright = np.array([step.truth.in_view > IN_VIEW and not step.truth.crouch for step in steps])
    claimed, ranged = np.array([step.target.claimed for step in steps]), np.isfinite(ratios)
    nearest = min((step.truth.range for step in steps if step.command.speed > 0), default=math.inf)
    return Score(ratios[ranged], nearest, upright.sum(), (upright & claimed).sum(), (upright & ranged).sum())


def _person(behaviour, random, **looks):
    north, start = random.uniform(-0.5, 0.5), random.uniform(0.5, 1.5)
    facing = random.choice([0, 180, random.uniform(0, 360)])
    if behaviour == "walks away":
        east, walk, heading = random.uniform(2, 3.5), random.uniform(1.5, 4), random.uniform(-0.5, 0.5)
        route = [(start, east, north), (start + 4, east + walk * math.cos(heading), north + walk * math.sin(heading))]
        return Person(route, facing=facing, **looks)
    if behaviour == "wanders":
        route, crouch = [(0, 3.5, north)], [(0, 0)]
        for leg in np.arange(0, WANDERING_SECONDS, 9):
            depth, place = random.choice([0, 0.9]), route[-1][1:]
            route += [(leg + 4, *place), (leg + 9, place[0] + random.uniform(0, 2), random.uniform(-1.5, 1.5))]
            crouch += [(leg + 0.5, 0), (leg + 1.5, depth), (leg + 2.5, depth), (leg + 3.5, 0)]
        return Person(route, facing=facing, crouch=crouch, **looks)
    if behaviour == "approaches":
        walk, speed = random.uniform(2, 4), random.uniform(0.8, 1.6)
        arrival = start + walk / speed
        east = FollowSettings().max_speed * arrival + random.uniform(0.6, 1.2)
        return Person([(start, east + walk, north), (arrival, east, north / 2)], facing=facing, **looks)
    standing = [(0, random.uniform(2.5, 4), north)]
    if behaviour == "crouches":
        crouch = [(start, 0), (start + random.uniform(0.7, 2), random.uniform(0.7, 1))]
        return Person(standing, facing=facing, crouch=crouch, **looks)
    return Person(standing, facing=facing, hole=(random.choice([0, start]), math.inf), **looks)
