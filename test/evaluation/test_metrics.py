import math

import numpy as np
import pytest

from visual_tracker.evaluation.following import RECORD, Trace
from visual_tracker.evaluation.metrics import accuracy, average, calibration
from visual_tracker.trackers import State

TARGET, ELSEWHERE, ABSENT = (10, 10, 20, 40), (100, 100, 20, 40), (math.nan,) * 4


def trace_of(*rows):
    """Rows of truth (None where not annotated), box and state."""
    records = np.zeros(len(rows), RECORD)
    records["annotated"] = [truth is not None for truth, _, _ in rows]
    records["truth"], records["box"], records["state"] = zip(*((t or ABSENT, b, s) for t, b, s in rows), strict=True)
    return Trace(records)


def test_the_f_score_counts_claims_and_success_counts_boxes():
    figures = accuracy(
        trace_of(
            (TARGET, TARGET, State.TRACKING),
            (TARGET, TARGET, State.INTERFERED),
            (TARGET, TARGET, State.LOST),
            (TARGET, ELSEWHERE, State.TRACKING),
            (ABSENT, TARGET, State.TRACKING),
            (ABSENT, TARGET, State.TRACKING),
            (ABSENT, TARGET, State.LOST),
            (None, ELSEWHERE, State.TRACKING),
        )
    )
    assert (figures["long_term_precision"], figures["long_term_recall"]) == (2 / 5, 2 / 4)
    assert figures["f_score"] == pytest.approx(4 / 9)
    assert (figures["mean_overlap"], figures["precision"]) == (3 / 4, 3 / 4)
    assert figures["auc"] == pytest.approx(3 / 4 * 20 / 21)


def test_normalised_precision_measures_each_axis_in_target_sizes():
    off_by_a_quarter = trace_of((TARGET, (13.03, 18.08, 20, 40), State.TRACKING))
    assert accuracy(off_by_a_quarter)["normalised_precision"] == pytest.approx(25 / 51)


def test_a_figure_that_does_not_apply_is_left_out_of_its_average():
    assert average([{"a": 1, "b": math.nan}, {"a": 0, "b": 0.25}, {}]) == {"a": 0.5, "b": 0.25}


def test_calibration_leaves_out_the_given_first_box():
    trace = trace_of(*((TARGET, box, State.TRACKING) for box in (TARGET, TARGET, ELSEWHERE, ELSEWHERE)))
    trace["confidence"][:] = (1, 1, 0.95, 0.05)
    levels = {level["from"]: (level["frames"], level["right"]) for level in calibration([trace]) if level["frames"]}
    assert levels == {0: (1, 0), 0.9: (2, 0.5)}
