import numpy as np
import pytest

from visual_tracker.trackers import create_tracker


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("fusoin", {}, "unknown tracker 'fusoin'; did you mean 'fusion'"),
        ("fusion", {"cels": 30}, "unknown setting 'cels'; did you mean 'cells'"),
        ("fusion", {"cells": 3}, "cells must be a whole number from 24 to 64; got 3"),
        ("fusion", {"cells": 30.5}, "cells must be a whole number"),
        ("fusion", {"colour_weight": float("nan")}, "colour_weight must be a number from 0 to 2; got nan"),
        ("fusion", {"colour_weight": True}, "colour_weight must be a number"),
        ("rcfmsv", {"dmmsv": "false"}, "dmmsv must be true or false; got 'false'"),
    ],
)
def test_a_bad_name_or_value_is_refused_with_what_is_allowed(name, settings, message):
    with pytest.raises(ValueError, match=message):
        create_tracker(name, **settings)


def test_integers_pass_for_floats():
    assert repr(create_tracker("fusion", colour_weight=1).settings.colour_weight) == "1.0"


@pytest.mark.parametrize(
    ("image", "stamp", "message"),
    [
        (None, None, "got NoneType"),
        (np.zeros((40, 40), np.float32), None, "got float32"),
        (np.zeros((40, 40, 4), np.uint8), None, r"shape \(40, 40, 4\)"),
        (np.zeros((40, 40), np.uint8), float("inf"), "a stamp is a finite number"),
    ],
)
def test_a_bad_frame_is_refused_with_its_cause(image, stamp, message):
    with pytest.raises(ValueError, match=message):
        create_tracker().init(image, (5, 5, 20, 20), stamp)


def test_update_needs_init():
    with pytest.raises(ValueError, match="call init"):
        create_tracker().update(np.zeros((40, 40), np.uint8))
