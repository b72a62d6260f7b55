import contextlib
import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from visual_tracker.media.compositing import paste
from visual_tracker.media.drawing import draw_target
from visual_tracker.vision.boxes import MIN_SIDE, Box, as_box, overlap

SEEDED = settings(derandomize=True, max_examples=100, deadline=None, database=None)
WHOLE_BOXES = st.builds(Box, st.integers(-9, 20), st.integers(-9, 20), st.integers(1, 15), st.integers(1, 15))
BOXES = st.builds(Box, st.floats(-90, 90), st.floats(-90, 90), st.floats(MIN_SIDE, 120), st.floats(MIN_SIDE, 120))


def pixels(box):
    return set(itertools.product(range(box.x, box.x + box.width), range(box.y, box.y + box.height)))


@SEEDED
@given(WHOLE_BOXES, WHOLE_BOXES)
def test_overlap_and_clipping_agree_with_counting_pixels(first, second):
    a, b = pixels(first), pixels(second)
    assert overlap(first, second) == pytest.approx(len(a & b) / len(a | b))
    assert first.clipped(16, 12).area == len(a & pixels(Box(0, 0, 16, 12)))


@SEEDED
@given(BOXES, BOXES, st.floats(0.1, 10), st.floats(-1000, 1000))
def test_overlap_is_symmetric_and_the_same_in_any_frame_of_reference(first, second, scale, offset):
    moved = [box.rescaled(scale, 1 / scale).moved(offset, -offset) for box in (second, first)]
    assert 0 <= overlap(first, second) <= 1
    assert overlap(*moved) == pytest.approx(overlap(first, second), abs=1e-9)


@SEEDED
@given(st.lists(st.floats(), min_size=3, max_size=5))
def test_any_numbers_give_the_same_usable_box_as_their_text_or_a_value_error(numbers):
    outcomes = []
    for form in (numbers, ", ".join(map(str, numbers))):
        with contextlib.suppress(ValueError):
            outcomes.append(list(as_box(form)))
    is_usable = len(numbers) == 4 and all(map(math.isfinite, numbers)) and min(numbers[2:]) >= MIN_SIDE
    assert outcomes == [numbers] * 2 * is_usable


@SEEDED
@given(BOXES)
def test_any_box_is_pasted_with_its_visible_area_and_can_be_drawn(box):
    image = np.zeros((48, 64, 3), np.uint8)
    paste(image, np.full((5, 7), 255, np.uint8), box)
    assert image.sum() / 3 / 255 == pytest.approx(box.clipped(64, 48).area, abs=0.5)
    image[:] = 0
    draw_target(image, box, "1", "TRACKING")
    assert image.any()
