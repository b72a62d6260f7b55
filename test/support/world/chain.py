"""The real chain from frame to command, TargetSet to Geometry to steering, in a closed loop with no ROS."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from support.world.messages import PLAIN_MESSAGES, header, tf_message
from support.world.robot import CAMERA_FRAME, WORLD_FRAME
from support.world.world import Truth
from visual_tracker.ros.follow_node.surroundings import Surroundings
from visual_tracker.ros.steering import Command, FollowSettings
from visual_tracker.stamps import SECOND
from visual_tracker.targets import Geometry, Sighting, TargetSet
from visual_tracker.targets.messages import odometry, target_box_array, target_frame

EPOCH_NS = 1000 * SECOND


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
    transforms=False,
    drive=None,
    keep_images=False,
):
    """Select the first person and follow them. Gives a Step for each frame.

    `target_height` is by default the person's, or none with `depth`. `first_box` turns the true box into the one that
    is drawn, and `spoil` may change each view's `image` and `depth`. `misplace` changes each box on its way from the
    tracker. With `pans`, the head turns in place of the base. With `transforms`, the robot reports its
    odometry and its head's angle. `drive(step)` gives the speed, turn rate and pan rate in place of the follower.
    """
    if target_height is None:
        target_height = 0.0 if depth else world.people[0].height
    targets, geometry, steps = TargetSet(tracker), Geometry(target_height), []
    geometry.set_camera(world.sensor.info())
    follower = Surroundings()
    follower.transforms = buffer = geometry.world.transforms
    if transforms:
        buffer.add(tf_message(world.robot.fixed_links()), static=True)
    for index in range(round(seconds * rate)):
        view, stamp_ns = world.view(), EPOCH_NS + round(world.time * SECOND)
        spoil(view, world.time)
        if transforms:
            buffer.add(tf_message(world.robot.moving_links(), stamp_ns))
        if not index:
            targets.select(first_box(view.truths[0].box))
        if depth:
            geometry.add_depth(stamp_ns, view.depth.nbytes, lambda metres=view.depth: metres)
        forecasts = geometry.forecast(stamp_ns, CAMERA_FRAME, *world.sensor.size)
        snapshot = targets.update(view.image, stamp_ns, forecasts=forecasts)
        target = snapshot.targets[0]
        target = replace(target, result=replace(target.result, box=misplace(target.result.box)))
        snapshot = geometry.locate(replace(snapshot, targets=(target,)), CAMERA_FRAME)
        boxes = target_box_array(snapshot, header(stamp_ns, CAMERA_FRAME), PLAIN_MESSAGES)
        command = follower.steer(boxes, 0.0, settings or FollowSettings())
        if state := snapshot.targets[0].world:  # As from the node, it comes after the boxes.
            follower.odometry = odometry(state, header(stamp_ns, WORLD_FRAME), target_frame("", 1), PLAIN_MESSAGES)
        image = view.image if keep_images else None
        steps.append(Step(world.time, view.truths[0], snapshot.targets[0], command, geometry.problem, image))
        turning = (0.0, command.turn_rate) if pans else (command.turn_rate, 0.0)
        world.robot.command(*(drive(steps[-1]) if drive else (command.speed, *turning)))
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
