import os

from support.recordings import write_sequence
from visual_tracker.evaluation.jobs import Job
from visual_tracker.evaluation.scheduling import run_jobs
from visual_tracker.evaluation.tracker_options import choose_trackers
from visual_tracker.evaluation.truth.datasets import find_recordings


class Crash:
    """Ends the process that receives it, as a fault in a codec would."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_worker_that_dies_costs_only_its_own_sequence(tmp_path):
    (recording,), choices = find_recordings([write_sequence(tmp_path / "run")]), choose_trackers(["kcf:watch=false"])
    crashed, whole = run_jobs([Job(recording, choices, thumbnails=Crash()), Job(recording, choices)], workers=2)
    assert "its worker failed" in crashed.problem
    assert whole.runs["kcf:watch=false"][0].figures["auc"] > 0.7
