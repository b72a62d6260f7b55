"""The real chain from frame to command, TargetSet to Geometry to steering, in a closed loop with no ROS."""

import collections
from dataclasses import replace
from types import SimpleNamespace
from typing import NamedTuple

import cv2
import numpy as np

from support.world.world import Truth
from visual_tracker.ros.steering import Command, FollowSettings, steer
from visual_tracker.stamps import SECOND
from visual_tracker.targets import Geometry, Sighting, TargetSet
from visual_tracker.targets.messages import target_box_array

EPOCH_NS = 1000 * SECOND
PLAIN_MESSAGES = collections.defaultdict(lambda: SimpleNamespace)


class Step(NamedTuple):
    time: float
    truth: Truth
    target: Sighting
    command: Command
    problem: str
    image: np.ndarray | None


def follow(
    world,
    seconds,
    rate=15.0,
    *,
    depth=False,
    target_height=None,
    tracker="fusion",
    settings=None,
    first_box=lambda box: box,
    spoil=lambda view, time: None,
    misplace=lambda box: box,
    pans=False,
    keep_images=False,
):
    """Select the first person and follow them. Gives a Step for each frame.

    `target_height` is by default the person's, or none with `depth`. `first_box` turns the true box into the one that
    is drawn, and `spoil` may change each view's `image` and `depth`. `misplace` changes each box on its way from the
    tracker. With `pans`, the head turns in place of the base.
    """
    if target_height is None:
        target_height = 0.0 if depth else world.people[0].height
    targets, geometry, steps = TargetSet(tracker), Geometry(target_height), []
    geometry.set_camera(world.sensor.info())
    for index in range(round(seconds * rate)):
        view, stamp_ns = world.view(), EPOCH_NS + round(world.time * SECOND)
        spoil(view, world.time)
        if not index:
            targets.select(first_box(view.truths[0].box))
        if depth:
            geometry.add_depth(stamp_ns, view.depth.nbytes, lambda metres=view.depth: metres)
        snapshot = targets.update(view.image, stamp_ns)
        target = snapshot.targets[0]
        target = replace(target, result=replace(target.result, box=misplace(target.result.box)))
        snapshot = geometry.locate(replace(snapshot, targets=(target,)))
        command = steer(target_box_array(snapshot, None, PLAIN_MESSAGES), 0.0, settings or FollowSettings())
        image = view.image if keep_images else None
        steps.append(Step(world.time, view.truths[0], snapshot.targets[0], command, geometry.problem, image))
        world.robot.command(command.speed, *((0.0, command.turn_rate) if pans else (command.turn_rate, 0.0)))
        world.advance(1 / rate)
    return steps


def film(steps, path, columns=4, rows=3):
    """Save a contact sheet of a run with `keep_images`: the true box is white, and the tracker's green or red."""
    tiles = []
    for index in np.linspace(0, len(steps) - 1, columns * rows).astype(int):
        step = steps[index]
        tile, colour = step.image.copy(), (0, 255, 0) if step.target.claimed else (0, 0, 255)
        cv2.rectangle(tile, tuple(map(round, step.truth.box)), (255, 255, 255))
        cv2.rectangle(tile, tuple(map(round, step.target.result.box)), colour, 2)
        text = f"{step.time:.1f} s  {step.target.place.range:.2f} m for {step.truth.range:.2f}"
        cv2.putText(tile, text, (6, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (0, 0, 0), 2)
        tiles.append(tile)
    cv2.imwrite(str(path), np.vstack([np.hstack(tiles[row * columns :][:columns]) for row in range(rows)]))
