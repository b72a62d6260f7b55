import numpy as np

from visual_tracker.vision.boxes import Box
from visual_tracker.vision.patches import cut, cut_many

IMAGE = np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8)


def test_a_box_on_whole_pixels_is_a_plain_crop():
    np.testing.assert_array_equal(cut(IMAGE, Box(5, 7, 20, 10), (20, 10)), IMAGE[7:17, 5:25])
    np.testing.assert_array_equal(cut_many(IMAGE, np.array([[5, 7, 20, 10]]), (20, 10))[0], IMAGE[7:17, 5:25])


def test_shrinking_averages():
    means = IMAGE.reshape(30, 2, 40, 2, 3).mean((1, 3))
    np.testing.assert_allclose(cut(IMAGE, Box(0, 0, 80, 60), (40, 30)), means, atol=0.5)


def test_edge_pixels_repeat_outside_the_image():
    assert (cut(IMAGE, Box(-30, -30, 8, 8), (8, 8)) == IMAGE[0, 0]).all()


def test_a_window_turned_clockwise_shows_the_image_turned_back():
    np.testing.assert_array_equal(cut(IMAGE, Box(10, 10, 8, 8), (8, 8), np.pi / 2), np.rot90(IMAGE[10:18, 10:18]))
