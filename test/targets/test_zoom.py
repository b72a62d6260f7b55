import numpy as np
import pytest

from support.photo_stage import START, zoomed
from support.projected_scene import camera_info
from visual_tracker.stamps import SECOND
from visual_tracker.targets import Geometry, TargetSet

FOCAL_LENGTH = 300.0


def lens(zoom):
    info = camera_info(k=[FOCAL_LENGTH * zoom, 0, 159.5, 0, FOCAL_LENGTH * zoom, 119.5, 0, 0, 1])
    info.width, info.height = 320, 240
    return info


@pytest.mark.parametrize(
    "zooms", [np.geomspace(1, 3, 12), np.geomspace(3, 1, 12), [1, 1, 2, 2, 1]], ids=["in", "out", "in steps"]
)
def test_range_stays_right_through_a_zoom(zooms):
    targets, geometry, ranges = TargetSet(), Geometry(target_height=1.0), []
    targets.select(zoomed(zooms[0])[1])
    for index, zoom in enumerate([*zooms, *zooms[-1:]]):
        geometry.set_camera(lens(zoom))
        snapshot = targets.update(zoomed(zoom)[0], index * SECOND // 30, focal_length=geometry.focal_length(320, 240))
        ranges.append(geometry.locate(snapshot).primary.place.position[2])
    assert ranges == pytest.approx([FOCAL_LENGTH / START.height] * len(ranges), rel=0.08)
