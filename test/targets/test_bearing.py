import math

import numpy as np
import pytest

from support.projected_scene import HEIGHT, LENSES, SHAPES, WIDTH, bearing, box_around, camera_info, region, seen
from visual_tracker.targets import Geometry
from visual_tracker.targets.settings import TrackingSettings

TENTH_OF_A_DEGREE = math.radians(0.1)
CENTRE = np.array([0.9, -0.4, 3.0])


def place_of(snapshot, info, height=0.0, rectified=False):
    geometry = Geometry(target_height=height)
    geometry.set_camera(info, rectified)
    return geometry.locate(snapshot).targets[0].place


def assert_at(place, centre):
    assert (place.yaw, place.pitch) == pytest.approx(bearing(centre), abs=TENTH_OF_A_DEGREE)
    assert place.range == pytest.approx(np.linalg.norm(centre), rel=0.02)
    assert np.linalg.norm(place.position - centre) < 0.02 * np.linalg.norm(centre)


def scattered(info, shape, reach):
    """Centres and boxes of a 0.4 by 0.6 m target, wholly in view and within `reach` of the way to the image's edges."""
    random = np.random.default_rng(0)
    centres = random.uniform((-0.8 * reach, -0.55 * reach, 1), (0.8 * reach, 0.55 * reach, 1), (150, 3))
    views = [(centre, box_around(centre, 0.4, 0.6, info, shape)) for centre in centres * random.uniform(2, 8, (150, 1))]
    views = [
        (centre, box)
        for centre, box in views
        if box.visible_fraction(WIDTH, HEIGHT) > 0.9999
        and (np.abs(np.divide(box.centre, (WIDTH / 2, HEIGHT / 2)) - 1) < reach).all()
    ]
    assert len(views) > 50
    return views


@pytest.mark.parametrize("lens", LENSES)
def test_bearing_and_range_match_a_projected_scene_all_over_the_image(lens):
    info = camera_info(lens)
    for centre, box in scattered(info, "oval", reach=1):
        assert_at(place_of(seen(box), info, height=0.6), centre)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("lens", LENSES)
def test_they_match_for_every_shape_and_lens_in_the_middle_of_the_image(lens, shape):
    info = camera_info(lens)
    for centre, box in scattered(info, shape, reach=0.5):
        assert_at(place_of(seen(box), info, height=0.6), centre)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("lens", LENSES)
def test_in_the_corners_no_shape_errs_toward_a_collision_by_more_than_2_percent(lens, shape):
    """There, one box fits an oval and a board whose ranges differ by a tenth, so the blunter shapes read short."""
    info, shortest = camera_info(lens), {"oval": 0.98, "rounded": 0.96, "board": 0.88}[shape]
    for centre, box in scattered(info, shape, reach=1):
        place = place_of(seen(box), info, 0.6)
        assert (place.yaw, place.pitch) == pytest.approx(bearing(centre), abs=TENTH_OF_A_DEGREE)
        assert shortest < place.range / np.linalg.norm(centre) < 1.02


@pytest.mark.parametrize("lens", LENSES)
def test_a_near_person_who_fills_the_height_is_placed_as_well(lens):
    info = camera_info(lens)
    for centre in np.array([(0.0, 0.0, 2.0), (0.7, 0.05, 2.2), (-0.9, -0.05, 2.4)]):
        assert_at(place_of(seen(box_around(centre, 0.5, 1.7, info)), info, height=1.7), centre)


def test_right_is_a_negative_yaw_and_down_a_positive_pitch():
    place = place_of(seen((500, 400, 20, 20)), camera_info())
    assert place.yaw < 0 < place.pitch


def test_the_principal_point_is_half_a_pixel_from_the_calibrations_numbers():
    place = place_of(seen((325.8 - 10, 234.3 - 10, 20, 20)), camera_info())
    assert (place.yaw, place.pitch) == pytest.approx((0, 0), abs=1e-6)


@pytest.mark.parametrize("lens", LENSES)
def test_rates_are_those_of_the_moving_point(lens):
    info, step, velocity = camera_info(lens), 0.001, np.array([1.0, 0.5, 0.0])
    box, next_box = (box_around(point, 0.2, 0.2, info) for point in (CENTRE, CENTRE + step * velocity))
    place = place_of(seen(box, velocity=tuple(np.subtract(next_box.centre, box.centre) / step)), info)
    expected = (bearing(CENTRE + step * velocity) - bearing(CENTRE)) / step
    assert (place.yaw_rate, place.pitch_rate) == pytest.approx(expected, rel=0.01)


def test_rates_are_unknown_without_a_velocity():
    place = place_of(seen((100, 100, 20, 20)), camera_info())
    assert np.isnan([place.yaw_rate, place.pitch_rate]).all()


def test_binning_and_a_region_of_interest_are_applied():
    box = box_around(CENTRE, 0.4, 0.6, camera_info("barrel")).moved(-200, -60).rescaled(1 / 2, 1 / 2)
    info = camera_info("barrel", binning_x=2, binning_y=2, roi=region(200, 60, 400, 300))
    assert_at(place_of(seen(box, size=(200, 150)), info, height=0.6), CENTRE)


def test_an_image_resized_after_calibration_keeps_its_bearings():
    info = camera_info("barrel")
    box = box_around(CENTRE, 0.4, 0.6, info).rescaled(1.5, 1.5)
    assert_at(place_of(seen(box, size=(960, 720)), info, height=0.6), CENTRE)


def test_rectified_images_use_the_projection_and_no_distortion():
    box = box_around(CENTRE, 0.4, 0.6, camera_info(k=[410.0, 0, 318.0, 0, 410.0, 241.0, 0, 0, 1]))
    assert_at(place_of(seen(box), camera_info("barrel"), height=0.6, rectified=True), CENTRE)


def test_rectified_topics_are_known_by_name():
    is_rectified = TrackingSettings().is_rectified
    assert all(map(is_rectified, ["/cam/image_rect", "/cam/image_rect_color", "/zed/rgb/rect/image"]))
    assert not any(map(is_rectified, ["/cam/image_raw", "/direction/image", "/cam/unrectified"]))


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"k": [0.0] * 9}, "no calibration"),
        ({"d": [math.nan] * 5}, "not finite"),
        ({"distortion_model": "double_sphere", "d": [0.1, 0.5]}, "double_sphere"),
        ({"width": 1280, "height": 720}, "1280x720 images, not 640x480"),
        ({"k": [277.0, 0, 160, 0, 277, 120, 0, 0, 1]}, "principal point is at 160, 120"),
        ({"k": [277.0, 0, 160, 0, 277, 120, 0, 0, 1], "width": 0, "height": 0}, "cannot belong to a 640x480 image"),
        ({"k": [1108.0, 0, 640, 0, 1108, 480, 0, 0, 1]}, "principal point"),
        ({"k": [554.0, 0, 0, 0, 554, 0, 0, 0, 1]}, "principal point"),
        ({"k": [3.6, 0, 320, 0, 3.6, 240, 0, 0, 1]}, "focal lengths are 3.6"),
        ({"k": [554.0, 0, 320, 0, 5540, 240, 0, 0, 1]}, "focal lengths"),
    ],
)
def test_a_useless_camera_info_gives_no_geometry_and_the_reason(changes, reason):
    geometry = Geometry(target_height=1.0)
    geometry.set_camera(camera_info(**changes))
    place = geometry.locate(seen((100, 100, 20, 20))).targets[0].place
    assert np.isnan([place.yaw, place.pitch, place.range]).all()
    assert reason in geometry.problem


@pytest.mark.parametrize(
    ("lens", "model", "padding"),
    [
        ("rational", "plumb_bob", [0, 0, 0, 0, 0, 1e-9]),
        ("barrel", "Brown Conrady", []),
        ("fisheye", "Kannala Brandt4", [0]),
    ],
)
def test_lenses_are_read_under_the_names_that_drivers_give_them(lens, model, padding):
    info = camera_info(lens, distortion_model=model, d=LENSES[lens][1] + padding)
    assert_at(place_of(seen(box_around(CENTRE, 0.4, 0.6, camera_info(lens))), info, height=0.6), CENTRE)


@pytest.mark.parametrize(
    ("model", "d"),
    [
        ("plumb_bob", [0.1, -0.45, 0, 0, 0]),
        ("plumb_bob", [-0.5, 0, 0, 0, 0.05]),
        ("equidistant", [-0.4, 0, 0, 0]),
    ],
    ids=["falls for good", "rises again", "fisheye"],
)
def test_a_calibration_that_folds_over_serves_only_up_to_the_fold(model, d):
    info, geometry = camera_info(distortion_model=model, d=d), Geometry(0.6)
    assert_at(place_of(seen(box_around(CENTRE, 0.4, 0.6, info)), info, height=0.6), CENTRE)
    geometry.set_camera(info)
    place = geometry.locate(seen((600, 430, 30, 40))).targets[0].place
    assert np.isnan([place.yaw, place.range]).all()
    assert "folds over" in geometry.problem
