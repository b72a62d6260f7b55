"""Targets in the world frame. benchmarks/world_frame.py runs the same trials on many more seeds."""

import math
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from support import world_trials as trials
from support.world import Mount, Person, Robot, Sensor, World, door, follow, room
from support.world.messages import header, tf_message
from support.world.robot import CAMERA_FRAME
from visual_tracker.ros.steering import FollowSettings
from visual_tracker.stamps import SECOND
from visual_tracker.targets import Geometry, Sighting, Snapshot
from visual_tracker.targets.geometry.lens import Camera
from visual_tracker.targets.geometry.motion_filter import Measurement, MotionFilter
from visual_tracker.targets.geometry.registration import registered
from visual_tracker.trackers import Result, State


def stand(step):
    return 0.0, 0.0, 0.0


def test_a_walker_is_placed_while_the_base_sways_and_a_stranger_crosses():
    runs = [trials.errors(trials.watch(seed, "is crossed", seconds=6)) for seed in range(3)]
    errors = trials.Errors(*map(np.concatenate, zip(*runs, strict=True)))
    assert errors.is_estimated.mean() > 0.8
    assert errors.position.max() < 0.25
    assert np.percentile(errors.velocity, 95) < 0.2
    assert errors.is_inside.mean() > 0.9


def test_one_who_stands_reads_as_standing():
    assert trials.errors(trials.watch(1, "stands", seconds=4)).velocity.max() < 0.1


@pytest.mark.parametrize("mount", ["pan head", "offset"])
def test_the_robot_keeps_its_distance_at_walking_pace(mount):
    steps = trials.chase(0, mount, seconds=7)
    assert trials.worst_gap(steps) < 0.3
    assert min(step.truth.distance for step in steps) > 1.6


@pytest.mark.parametrize("seed", [0, 3, 8])
def test_a_fast_turn_keeps_the_target_or_has_it_back_at_once(seed):
    steps = trials.spin(seed)
    assert trials.frames_missed(steps) <= 2
    assert not trials.claims_another(steps)


def test_the_velocity_keeps_up_with_one_who_walks_a_circle():
    def measured(time):
        return Measurement(3 * np.array([math.cos(time / 3), math.sin(time / 3), 0]), np.eye(3) / 400, np.zeros((3, 3)))

    track = MotionFilter(measured(0), 0)
    for time in np.arange(1, 61) / 15:
        track.predict(round(time * SECOND))
        assert track.correct(measured(time))
    assert track.state[3:5] == pytest.approx([-math.sin(4 / 3), math.cos(4 / 3)], abs=0.04)


def test_a_forecast_says_where_a_turn_puts_the_target_even_behind_the_camera():
    world, geometry = World([Person([(0, 3, 0)])]), Geometry(1.7)
    geometry.set_camera(world.sensor.info())
    geometry.world.transforms.add(tf_message(world.robot.fixed_links()), static=True)

    def turn_to(heading, stamp_ns):
        world.robot.pan = heading
        geometry.world.transforms.add(tf_message(world.robot.moving_links(), stamp_ns))
        return geometry.forecast(stamp_ns, CAMERA_FRAME, *world.sensor.size).get(1), world.view().truths[0].box

    _, first = turn_to(0, 1)
    geometry.locate(
        Snapshot(1, *world.sensor.size, 1, (Sighting(1, Result(first, State.TRACKING, 1.0)),)), CAMERA_FRAME
    )
    forecast, box = turn_to(0.3, 10**8)
    assert forecast.expected == pytest.approx(box.centre, abs=4)
    assert forecast.shift == pytest.approx(np.subtract(box.centre, first.centre), abs=4)
    forecast, _ = turn_to(2.5, 2 * 10**8)
    assert forecast.shift is None
    assert forecast.expected[0] > 10 * world.sensor.size[0]


def test_a_nearer_thing_in_the_box_is_an_occlusion_that_stops_the_robot():
    def pole(view, time):
        if time > 1:
            x = round(view.truths[0].box.centre[0])
            view.depth[:, x - 12 : x] = 1.2

    steps = follow(World([Person([(0, 2.5, 0), (5, 6, 0)])]), 4, depth=True, spoil=pole, transforms=True)
    covered = [step for step in steps if step.time > 1.05]
    assert {(step.target.result.state, step.command.speed) for step in covered} == {(State.INTERFERED, 0)}
    assert all(step.target.result.interference.occlusion and step.target.place.range < 1.3 for step in covered)
    assert covered[-1].target.interference_duration > 2.5
    assert trials.errors(covered).is_estimated.all()
    assert trials.errors(covered).position.max() < 0.35


def test_a_leap_into_the_distance_gives_no_range_until_it_has_lasted():
    def leap(view, time):
        view.depth[:] += 2 * (time > 1)

    steps = follow(World([Person([(0, 3, 0)])]), 3.5, depth=True, spoil=leap, transforms=True, drive=stand)
    assert all(math.isnan(step.target.place.range) for step in steps if 1.05 < step.time < 2.9)
    assert steps[-1].target.world.position[0] == pytest.approx(5, abs=0.2)


def test_one_who_darts_off_and_back_is_not_taken_for_a_cover():
    walker = Person([(1, 3, 0), (2, 4.5, 0.3), (3, 3, 0.6)])
    steps = follow(World([walker]), 4, depth=True, transforms=True, drive=stand)
    assert trials.errors(steps).is_estimated.all()
    assert trials.errors(steps).position.max() < 0.35


def test_the_floor_limits_the_range_of_one_who_was_chosen_crouching():
    def ratios(transforms):
        world = World([Person([(0, 3, 0)], facing=180, crouch=[(0, 0.9)])])
        return [step.target.place.range / step.truth.range for step in follow(world, 1, transforms=transforms)]

    assert min(ratios(False)) > 1.3
    assert ratios(True) == pytest.approx([1] * 15, abs=0.15)


@pytest.mark.parametrize("north", [-0.9, 0, 0.9])
def test_unaligned_depth_is_registered_through_its_own_calibration(north):
    person, apart = Person([(0, 2.5, north)]), np.eye(4)
    apart[0, 3] = 0.3
    colour = World([person])
    wide = World([person], robot=Robot(Mount(left=-0.3)), sensor=Sensor((848, 480), 90))
    view, depth, geometry = colour.view(), wide.view().depth, Geometry()
    geometry.set_camera(colour.sensor.info())
    geometry.set_depth_camera(SimpleNamespace(header=header(0, "depth"), **vars(wide.sensor.info())))

    def located(stamp_ns):
        geometry.add_depth(stamp_ns, depth.nbytes, lambda: depth, "depth")
        target = Sighting(1, Result(view.truths[0].box, State.TRACKING, 1.0))
        return geometry.locate(Snapshot(stamp_ns, *colour.sensor.size, 1, (target,)), "colour").targets[0].place

    assert math.isnan(located(1).range)
    assert "a transform between the two frames" in geometry.problem
    geometry.world.transforms.add(tf_message([("colour", "depth", apart)]), static=True)
    assert located(2).range == pytest.approx(view.truths[0].range - 0.12, abs=0.08)  # to their front
    redrawn = registered(depth, Camera(wide.sensor.info()), apart, Camera(colour.sensor.info()), colour.sensor.size)
    is_person = cv2.resize(redrawn, colour.sensor.size, interpolation=cv2.INTER_NEAREST)[:280] < 2.7
    assert np.argwhere(is_person).mean(axis=0) == pytest.approx(np.argwhere(view.labels[:280]).mean(axis=0), abs=4)


def test_if_asked_the_robot_turns_toward_a_lost_target_for_a_while_but_does_not_drive():
    def slide(time):
        return 0, 0 if time > 1 else 9, 0

    world = World([Person([(0, 4, 1), (3, 4, 3)])], [*room(), *door(2.5, -1, 4, shift=slide)])
    steps = follow(world, 3, depth=True, transforms=True, settings=FollowSettings(search_time=1))
    lost = [step for step in steps if not step.target.claimed]
    assert len(lost) > 20
    assert all(step.command.speed == 0 for step in lost)
    assert all((step.command.turn_rate > 0) == (step.target.time_since_seen < 1) for step in lost)
