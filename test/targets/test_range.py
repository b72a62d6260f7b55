"""A range that is too long leads to a collision, so each case of doubt must give NaN or a shorter one."""

import math

import cv2
import numpy as np
import pytest

from support import photo_stage
from support.projected_scene import HEIGHT, STAMP_NS, WIDTH, box_around, camera_info, seen
from visual_tracker.targets import Geometry, TargetSet
from visual_tracker.trackers import Interference, State

MILLISECOND = 10**6
BOX = (286, 174, 80, 120)
"""On the optical axis, where range equals depth."""
INSIDE = np.s_[174:294, 286:366]
BODY = np.s_[180:294, 306:346]


def wall(distance=6.0, target=2.0):
    depth = np.full((HEIGHT, WIDTH), distance, np.float32)
    depth[BODY] = target
    return depth


def calibrated(*depths, target_height=0.0, lens="pinhole"):
    """`depths` are pairs of milliseconds from the frame's stamp, and an image."""
    geometry = Geometry(target_height)
    geometry.set_camera(camera_info(lens))
    for offset, depth in depths:
        geometry.add_depth(STAMP_NS + offset * MILLISECOND, depth.nbytes, lambda depth=depth: depth)
    return geometry


def range_of(geometry, snapshot=None):
    return geometry.locate(snapshot or seen(BOX)).targets[0].place.range


def test_range_is_the_straight_line_though_depth_runs_along_the_axis():
    centre = np.array([1.2, -0.7, 2.5])
    box = box_around(centre, 0.4, 0.4, camera_info("barrel"))
    depth = np.full((HEIGHT, WIDTH), 9, np.float32)
    cv2.rectangle(depth, tuple(map(round, box)), (2.5,), cv2.FILLED)
    assert range_of(calibrated((0, depth), lens="barrel"), seen(box)) == pytest.approx(
        np.linalg.norm(centre), rel=0.002
    )


@pytest.mark.parametrize("background", [2.15, 6.0, math.nan])
def test_background_holes_speckle_and_noise_in_the_box_do_not_move_the_range(background):
    random = np.random.default_rng(0)
    depth = wall(background) * random.normal(1, 0.01, (HEIGHT, WIDTH))
    depth[INSIDE][random.random((120, 80)) < 0.4] = math.nan
    depth[random.random(depth.shape) < 0.02] = 0.3
    assert range_of(calibrated((0, depth))) == pytest.approx(2.0, rel=0.02)


def test_a_target_with_a_large_hole_is_measured_on_the_rest():
    depth = wall()
    depth[180:240, 306:346] = math.nan
    assert range_of(calibrated((0, depth))) == pytest.approx(2.0, rel=0.001)


def test_a_target_too_near_for_the_sensor_is_not_given_the_walls_range():
    assert math.isnan(range_of(calibrated((0, wall(target=math.nan)))))


@pytest.mark.parametrize("size", [(160, 120), (424, 318), (1280, 960)])
def test_depth_may_differ_in_resolution(size):
    depth = cv2.resize(wall(), size, interpolation=cv2.INTER_NEAREST)
    assert range_of(calibrated((0, depth))) == pytest.approx(2.0, rel=0.001)


def test_depth_is_matched_by_stamp():
    geometry = calibrated((-33, wall(target=3.0)), (2, wall()), (35, wall(target=1.0)))
    assert range_of(geometry) == pytest.approx(2.0, rel=0.001)


def test_depth_is_waited_for_only_while_every_frame_has_its_own():
    geometry, following = calibrated((0, wall())), STAMP_NS + 33 * MILLISECOND
    range_of(geometry)
    assert geometry.expects_depth(following)
    range_of(geometry, seen(BOX, stamp_ns=following))
    assert not geometry.expects_depth(following + 33 * MILLISECOND)


def test_a_fast_target_is_looked_up_where_it_was_when_the_depth_was_taken():
    depth = np.roll(wall(), -72, axis=1)
    assert range_of(calibrated((-80, depth)), seen(BOX, velocity=(900.0, 0.0))) == pytest.approx(2.0, rel=0.001)


@pytest.mark.parametrize("offset", [-101, 101, -5000])
def test_stale_depth_gives_no_range(offset):
    geometry = calibrated((offset, wall()), target_height=1.0)
    assert math.isnan(range_of(geometry))
    assert "stale" in geometry.problem


def test_a_dead_depth_sensor_goes_stale_even_when_all_stamps_are_zero():
    geometry = calibrated()
    geometry.add_depth(0, 1, wall)
    ranges = [range_of(geometry, seen(BOX, stamp_ns=0)) for _ in range(4)]
    assert ranges[0] == pytest.approx(2.0, rel=0.001)
    assert np.isnan(ranges[2:]).all()


@pytest.mark.parametrize("scale", [1000, 1e37], ids=["millimetres as floats", "absurd"])
def test_depth_in_other_units_gives_no_range(scale):
    geometry = calibrated((0, wall() * np.float32(scale)))
    assert math.isnan(range_of(geometry))
    assert "metres in 32FC1" in geometry.problem


def test_depth_in_tenths_of_a_millimetre_gives_way_to_the_height():
    geometry = calibrated((0, wall() * 10), target_height=0.5)
    assert range_of(geometry) == pytest.approx(0.5 * 476 / 120, rel=0.001)
    assert "millimetres in 16UC1" in geometry.problem


def test_the_largest_16_bit_depth_is_no_reading():
    assert math.isnan(range_of(calibrated((0, wall(65.535, 65.535)))))


@pytest.mark.parametrize(
    ("image_frame", "depth_frame", "size", "is_aligned"),
    [
        ("camera_color_optical_frame", "camera_color_optical_frame", (640, 480), True),
        ("/camera_optical", "camera_optical", (320, 240), True),
        ("camera_optical", "", (640, 480), True),
        ("camera_color_optical_frame", "camera_depth_optical_frame", (640, 480), False),
        ("oak_rgb_camera_optical_frame", "oak_right_camera_optical_frame", (640, 480), False),
        ("oak_rgb_camera_optical_frame", "oak_rgb_camera_optical_frame", (1280, 720), False),
    ],
)
def test_unaligned_depth_gives_no_range_unless_it_is_vouched_for(image_frame, depth_frame, size, is_aligned):
    geometry, depth = calibrated(), cv2.resize(wall(), size, interpolation=cv2.INTER_NEAREST)
    geometry.add_depth(STAMP_NS, depth.nbytes, lambda: depth, depth_frame)
    measured = geometry.locate(seen(BOX), image_frame).targets[0].place.range
    assert measured == pytest.approx(2.0 if is_aligned else math.nan, rel=0.001, nan_ok=True)
    assert ("align_depth.enable" in geometry.problem) != is_aligned
    geometry.depth_is_aligned = True
    assert geometry.locate(seen(BOX), image_frame).targets[0].place.range == pytest.approx(2.0, rel=0.001)


def test_a_box_that_slides_off_its_target_is_not_given_the_walls_range():
    geometry, later = calibrated((0, wall(6.01)), (33, wall())), STAMP_NS + 33 * MILLISECOND
    range_of(geometry)
    assert geometry.locate(seen((342, 174, 80, 120), stamp_ns=later)).targets[0].place.position[2] == 2.0


def test_the_range_goes_back_to_the_target_when_a_passer_by_has_gone():
    geometry = calibrated((0, wall(target=1.0)), (33, wall()))
    assert range_of(geometry) == pytest.approx(1.0, rel=0.001)
    assert range_of(geometry, seen(BOX, stamp_ns=STAMP_NS + 33 * MILLISECOND)) == pytest.approx(2.0, rel=0.001)


def test_a_box_that_loses_height_and_keeps_its_width_is_no_farther():
    geometry = calibrated(target_height=1.0)
    ranges = [range_of(geometry, seen((286, 234 - height / 2, 80, height))) for height in (120, 100, 80, 60, 90, 120)]
    assert max(ranges) < 1.001 * 476 / 120
    assert min(ranges) > 0.7 * 476 / 120
    assert ranges[-1] == pytest.approx(476 / 120, rel=0.001)


def test_height_stands_in_where_fresh_depth_has_no_reading():
    geometry = calibrated((0, wall(math.nan, math.nan)), target_height=1.0)
    assert range_of(geometry) == pytest.approx(476 / 120, rel=0.001)


@pytest.mark.parametrize("depths", [[], [(0, wall())]], ids=["height", "depth"])
@pytest.mark.parametrize(
    "snapshot",
    [
        seen(BOX, State.LOST),
        seen(BOX, State.INTERFERED, Interference(occlusion=True, occluded_fraction=0.6)),
        seen(BOX, State.INTERFERED, Interference(occlusion=True)),
    ],
    ids=["lost", "mostly occluded", "occluded by an unknown share"],
)
def test_a_hidden_target_has_no_range(snapshot, depths):
    assert math.isnan(range_of(calibrated(*depths, target_height=1.0), snapshot))


def test_slight_occlusion_leaves_depth_but_not_height_to_go_by():
    snapshot = seen(BOX, State.INTERFERED, Interference(occlusion=True, occluded_fraction=0.3))
    assert range_of(calibrated((0, wall())), snapshot) == pytest.approx(2.0, rel=0.001)
    assert math.isnan(range_of(calibrated(target_height=1.0), snapshot))


def test_a_box_of_fixed_size_gives_no_range_from_height():
    geometry = calibrated(target_height=1.0)
    assert math.isnan(range_of(geometry, seen(BOX, follows_size=False)))
    assert "one size" in geometry.problem


def test_a_box_that_was_held_at_one_size_gives_no_range_under_the_next_tracker_either():
    targets, geometry, image = TargetSet("kcf"), calibrated(target_height=1.0), photo_stage.render(BOX, size=(640, 480))
    targets.select(BOX)
    targets.update(image, STAMP_NS)
    targets.use_tracker("fusion", {})
    for index in (1, 2, 3):
        assert math.isnan(range_of(geometry, targets.update(image, STAMP_NS + index * 33 * MILLISECOND)))
    assert "new selection" in geometry.problem
    targets.select(BOX)
    assert range_of(geometry, targets.update(image, STAMP_NS + 132 * MILLISECOND)) == pytest.approx(476 / 120, rel=0.02)


def ranges_along(boxes):
    targets, geometry = TargetSet(), calibrated(target_height=1.0)
    targets.select(boxes[0])
    frames = (photo_stage.render(box, size=(WIDTH, HEIGHT)) for box in boxes)
    snapshots = [geometry.locate(targets.update(frame, index * 33 * MILLISECOND)) for index, frame in enumerate(frames)]
    assert all(snapshot.targets[0].claimed for snapshot in snapshots)
    return np.array([snapshot.targets[0].place.range for snapshot in snapshots]), snapshots[-1].targets[0]


@pytest.mark.parametrize(("top", "step"), [(20, -3), (360, 3)], ids=["top", "bottom"])
def test_a_target_keeps_its_range_when_the_edge_cuts_it(top, step):
    ranges, last = ranges_along([(280, top + step * index, 80, 100) for index in range(12)])
    assert ranges == pytest.approx(ranges[0], rel=0.04)
    assert last.truncated


def test_height_gives_no_range_for_a_thing_that_was_chosen_while_cut():
    ranges, last = ranges_along([(280, -20 + 3 * index, 80, 100) for index in range(14)])
    assert np.isnan(ranges).all()
    assert not last.truncated


def test_a_cut_side_leaves_the_height_to_go_by():
    ranges, last = ranges_along([(10 - 3 * index, 200, 80, 100) for index in range(7)])
    assert np.isfinite(ranges).all()
    assert last.truncated
