import cv2
import numpy as np
import pytest

from visual_tracker.evaluation.following import RECORD, Trace
from visual_tracker.evaluation.report.charts import timeline
from visual_tracker.evaluation.report.thumbnails import LossAlbum
from visual_tracker.evaluation.verdict import Ranking, stretch_tallies
from visual_tracker.trackers import Box, Result, State

TRUE_BOX = (10, 10, 20, 20)


def trace(story, labelled=slice(None)):
    """A letter for each frame: h is held, w wrong, and l lost with the box still on the target."""
    records, letters = np.zeros(len(story), RECORD), np.array(list(story))
    records["frame"], records["truth"], records["box"] = range(len(story)), np.nan, TRUE_BOX
    records["truth"][labelled], records["annotated"][labelled] = TRUE_BOX, True
    records["box"][letters == "w", 0] = 90
    records["state"] = np.where(letters == "l", State.LOST, State.TRACKING)
    return Trace(records)


def ranked(labelled=slice(None), **stories):
    """Each tracker has a story for each sequence."""
    return Ranking({name: [stretch_tallies([trace(s, labelled)]) for s in told] for name, told in stories.items()})


def verdict(ranking):
    return ranking.verdict(dict.fromkeys(ranking.order, 1.0), "one-pass")


def test_admitting_a_loss_beats_holding_a_little_longer_and_then_claiming_something_else():
    ranking = ranked(bold=["h" * 61 + "w" * 40], honest=["h" * 51 + "l" * 50])
    assert ranking.order == ["honest", "bold"]
    assert (ranking.score("honest"), ranking.score("bold")) == pytest.approx((0.5, 0.2))
    low, high = ranking.interval("honest")
    assert 0.1 < low < 0.3
    assert 0.7 < high < 0.9


def test_a_wide_lead_is_called_and_the_places_behind_it_are_not():
    said = verdict(ranked(good=["h" * 100], poor=["h" * 22 + "l" * 78], poorer=["h" * 20 + "l" * 80]))
    assert (said["best"], said["tied"], said["text"][0][:8]) == ("good", [], "Run good")
    assert "The data cannot tell poor from poorer." in said["text"]


def test_one_short_failure_is_one_event_however_many_frames_it_has():
    assert verdict(ranked(a=["h" * 5000], b=["h" * 4600 + "w" * 400]))["tied"] == ["b"]


def test_a_lead_on_one_sequence_of_several_is_not_called():
    assert verdict(ranked(a=["h" * 50] * 4, b=["h" * 50] * 3 + ["h" + "w" * 49]))["tied"] == ["b"]


def test_a_few_labels_decide_nothing_even_if_they_all_agree():
    ranking = ranked(slice(0, 100, 25), a=["h" * 100], b=["h" + "w" * 99])
    assert (verdict(ranking)["tied"], np.isnan(ranking.interval("a")).all()) == (["b"], True)
    assert "only the first box" in verdict(ranked(slice(1), a=["hh"], b=["hw"]))["text"][0]


def test_labels_that_crowd_round_a_failure_do_not_swell_it():
    labelled = sorted({*range(0, 201, 20), *range(99, 111)})
    assert ranked(labelled, a=["h" * 100 + "l" * 10 + "h" * 91]).score("a") == pytest.approx(0.95)


def test_equal_trackers_are_seldom_told_apart():
    random = np.random.default_rng(0)

    def story():
        return "h" + "".join(np.repeat(random.choice(list("hhhlw"), 20), 10))

    called = [not verdict(ranked(slice(0, None, 10), a=[story()], b=[story()]))["tied"] for _ in range(100)]
    assert sum(called) <= 10


def test_a_timeline_is_blank_where_nothing_is_labelled():
    layers = timeline(trace("hhhhwwww", [0, 3, 6]))
    assert [np.flatnonzero(layers[name]).tolist() for name in ("labelled", "overlap", "wrong")] == [
        [0, 3, 6],
        [0, 3],
        [6],
    ]


def test_pictures_are_of_labelled_frames_and_a_small_target_fills_them():
    image, truth, album = np.zeros((1080, 1920), np.uint8), Box(900, 500, 20, 20), LossAlbum()
    image[500:520, 900:920] = 255
    for frame, known in enumerate((None, truth)):
        album.see(frame, image, known, Result(truth.moved(500, 0), State.LOST, 0.0))
    ((caption, jpeg),) = album.pictures
    assert caption == "Frame 1: reported lost"
    assert (cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE) > 200).mean() > 0.1
