import math

import pytest

from visual_tracker.targets.corners import PATIENCE, Corners


@pytest.mark.parametrize("clicks", [((10, 20), (50, 80)), ((50, 80), (10, 20)), ((50, 20), (10, 80))])
def test_any_two_opposite_corners_make_the_box(clicks):
    corners = Corners()
    assert [corners.click(*click, now=1.0) for click in clicks * 2] == [None, (10, 20, 40, 60)] * 2


def test_a_stray_click_is_forgotten():
    corners = Corners()
    corners.click(0, 0, now=1.0)
    assert corners.click(10, 20, now=2.0 + PATIENCE) is None
    assert corners.click(50, 80, now=3.0 + PATIENCE) == (10, 20, 40, 60)


def test_a_click_must_be_finite():
    with pytest.raises(ValueError, match="finite"):
        Corners().click(math.nan, 0, now=1.0)
