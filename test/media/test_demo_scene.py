import numpy as np

from visual_tracker.media import demo
from visual_tracker.media.compositing import paste
from visual_tracker.media.drawing import STATE_COLOURS, draw_target
from visual_tracker.vision.boxes import Box


def test_the_truth_encloses_the_saucer_and_the_chimney_hides_it():
    scene = demo.DemoScene()
    for index in (0, 60, 128, 200, 330):
        blue, green, red = np.moveaxis(scene.render(index)[: demo.HEIGHT - 120].astype(int), 2, 0)
        rows, columns = np.nonzero((red > 2 * green) & (red > 2 * blue) & (red > 90))
        box = demo.true_box(index)
        if demo.hidden_fraction(index) > 0.999:
            assert (index, len(rows)) == (128, 0)
        else:
            sides = (columns.min(), columns.max() + 1, rows.max() + 1)
            np.testing.assert_allclose(sides, (box.x, box.x + box.width, box.y + box.height), atol=3)


def test_the_size_and_the_light_change_and_the_camera_jerks():
    scene, boxes = demo.DemoScene(), np.array([demo.true_box(index) for index in range(demo.FRAME_COUNT)])
    assert boxes[:, 2].max() > 1.3 * boxes[:, 2].min()
    assert scene.render(demo.DIM_FRAMES[0]).mean() < 0.5 * scene.render(demo.DIM_FRAMES[0] - 1).mean()
    assert np.flatnonzero(np.abs(np.diff(boxes[:, 0])) > 10).tolist() == [demo.JERK_FRAME - 1]
    assert all(Box(*box).visible_fraction(demo.WIDTH, demo.HEIGHT) > 0.999 for box in boxes)


def test_a_patch_is_pasted_to_a_fraction_of_a_pixel():
    image = np.zeros((1, 5), np.uint8)
    paste(image, np.full((4, 4, 3), 200, np.uint8), Box(1.25, -3, 2.25, 9))
    assert image.tolist() == [[0, 150, 200, 100, 0]]


def test_a_box_far_outside_still_gets_its_label_in_the_picture():
    image = np.zeros((120, 160, 3), np.uint8)
    draw_target(image, Box(1e12, -1e12, 50, 50), "LOST", "LOST")
    assert tuple(image[0, -1]) == STATE_COLOURS["LOST"]
