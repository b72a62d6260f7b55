"""Seeded runs in the test world with transforms and drifting odometry, and their scores."""

import math
from typing import NamedTuple

import numpy as np

from support.world import Clothes, Mount, Person, Robot, Sensor, World, follow, furnished_room, room
from visual_tracker.ros.steering import FollowSettings
from visual_tracker.vision.boxes import overlap

RATE = 15.0
SWAY = math.radians(30)
SETTLING = 1.0
"""Seconds after the choice in which a velocity is not yet scored."""

DEPTH_BIAS = 0.002
"""The standard deviation among depth cameras, in metres at 1 m. Stereo cameras are sold as within 2% at 2 m."""

ELLIPSE_95 = 5.991
"""The squared Mahalanobis distance that holds 95% in the plane."""

MOUNTS = {
    "pan head": Mount(),
    "offset": Mount(forward=0.25, left=0.3, yaw=-12),
    "tilted": Mount(height=1.4, tilt=20),
    "upside down": Mount(roll=180),
}
FOLLOWING = FollowSettings(distance=2.0, max_speed=1.5)


class Errors(NamedTuple):
    """For each frame with an estimate, on the floor's plane."""

    position: np.ndarray
    is_inside: np.ndarray
    velocity: np.ndarray
    """After SETTLING."""
    is_estimated: np.ndarray
    """For every frame."""


def centring(step):
    """The pan rate of a head that keeps the target in the middle."""
    return 4 * np.nan_to_num(step.target.place.yaw)


def watch(seed, behaviour, seconds=8.0, **options):
    """The base sways and the head pans, while a person `stands`, `walks` a curve, or walks and `is crossed`."""
    random = np.random.default_rng(seed)
    times, side = np.arange(0, seconds + 1, 0.1), random.choice([-1, 1])
    speed, radius = random.uniform(0.5, 1.1) * (behaviour != "stands"), random.uniform(2.5, 3.5)
    # An arc around a point that is ahead of the robot, so that the range changes too.
    angles, centre = side * speed * times / radius, random.uniform(0.3, 0.7)
    angles -= side * 0.35 * speed * seconds / radius
    route = np.column_stack([times, centre + radius * np.cos(angles), radius * np.sin(angles)])
    facing = math.degrees(angles[0]) + side * 90 if speed else random.uniform(0, 360)
    people = [Person(route, Clothes.random(seed), random.uniform(1.55, 1.9), facing)]
    if behaviour == "is crossed":
        moment = random.uniform(3, 5)
        place = people[0].position(moment)
        sight = place / np.linalg.norm(place)
        meeting, across = place - random.uniform(0.8, 1.7) * sight, side * np.array([sight[1], -sight[0]])
        stride = 2.5 * random.uniform(0.6, 1.2) * across
        crossing = [(moment - 2.5, *meeting - stride), (moment + 2.5, *meeting + stride)]
        people.append(Person(crossing, Clothes.random(seed + 500)))
    robot, pace = Robot(Mount(height=random.uniform(0.6, 1.2))), math.tau / random.uniform(3, 5)
    robot.pan = math.atan2(route[0, 2], route[0, 1])

    def drive(step):
        turn_rate = SWAY * pace * math.cos(pace * step.time)
        return 0.0, turn_rate, centring(step) - 0.7 * robot.rates[1]

    world = World(people, room(seed, half_width=6), robot, Sensor(depth_bias=random.normal(0, DEPTH_BIAS)))
    return follow(world, seconds, RATE, transforms=True, drive=drive, **{"depth": True} | options)


def errors(steps):
    known = [step for step in steps if step.target.world]
    offsets = [step.target.world.position[:2] - step.truth.place for step in known]
    distances = [
        offset @ np.linalg.solve(step.target.world.covariance[:2, :2], offset)
        for step, offset in zip(known, offsets, strict=True)
    ]
    rates = [math.dist(step.target.world.velocity[:2], step.truth.velocity) for step in known if step.time >= SETTLING]
    is_estimated = np.array([bool(step.target.world) for step in steps])
    return Errors(np.linalg.norm(offsets, axis=1), np.less(distances, ELLIPSE_95), np.array(rates), is_estimated)


def chase(seed, mount, seconds=11.0, **options):
    """The person speeds up to 1 m/s, weaves along the room, and stops two seconds before the end."""
    random = np.random.default_rng(seed)
    times = np.arange(0, seconds, 0.1)
    walked = np.cumsum(np.interp(times, [0.5, 1.5, seconds - 2.5, seconds - 2], [0, 1, 1, 0])) * 0.1
    headings = random.choice([-1, 1]) * random.uniform(0.3, 0.6) * np.sin(walked * math.tau / random.uniform(7, 10))
    steps = np.diff(walked, prepend=0)[:, None] * np.column_stack([np.cos(headings), np.sin(headings)])
    route = np.column_stack([times, np.cumsum(steps, axis=0) + np.array([2.2 + MOUNTS[mount].forward, 0])])
    person = Person(route, Clothes.random(seed), random.uniform(1.55, 1.8))
    world = World([person], furnished_room(seed), Robot(MOUNTS[mount]))

    def drive(step):
        return step.command.speed, step.command.turn_rate, centring(step) * (mount == "pan head")

    return follow(world, seconds, RATE, transforms=True, drive=drive, settings=FOLLOWING, **{"depth": True} | options)


def spin(seed, twins=True, **options):
    """The base turns at 180°/s, from a person and past another: by 25° to 130° and back, or else right round."""
    random = np.random.default_rng(seed)
    east, side, clothes = random.uniform(2.8, 4.5), random.choice([-1, 1]), Clothes.random(seed)
    person = Person([(0, east, 0), (4, east + random.uniform(-0.8, 0.8), -side * random.uniform(0, 1))], clothes)
    place = east + random.uniform(-0.3, 0.3), side * random.uniform(1, 1.6)
    other = Person([(0, *place)], clothes if twins else Clothes.random(seed + 500))
    world = World([person, other], furnished_room(seed), Robot(turn_acceleration=50))
    out, back = (2.0, 0.0) if seed % 2 else [int(random.integers(2, 12)) / RATE] * 2

    def drive(step):
        since = step.time - 1 + 0.5 / RATE
        return 0.0, side * math.pi * ((0 < since < out) - (0 < since - out - 0.2 < back)), 0.0

    return follow(world, out + back + 2, RATE, drive=drive, **{"transforms": True, "depth": True} | options)


def frames_missed(steps):
    """The longest run of frames that show the whole person while no claimed box is on them."""
    longest = run = 0
    for step in steps:
        is_held = step.target.claimed and overlap(step.target.result.box, step.truth.box) > 0.3
        run = 0 if is_held or step.truth.in_view < 0.9 else run + 1
        longest = max(longest, run)
    return longest


def claims_another(steps):
    return any(step.target.claimed and not overlap(step.target.result.box, step.truth.box) for step in steps)


def worst_gap(steps):
    """The greatest error in the follower's distance, from 1.5 s after the person reaches 1 m/s until they slow."""
    return max(abs(step.truth.range - FOLLOWING.distance) for step in steps if 3 <= step.time <= steps[-1].time - 2.5)
