"""Fails when `fusion` follows the wrong thing more often, on parts of the real footage. `-rP` shows the figures."""

import json

from support.recordings import run

WINDOWS = ("--windows", "Lemming:0:toy,BlurBody:0:person,Suv:100:car", "--orientations", "plain")


def figures(tmp_path, *words):
    assert run("eval", *words, "--jobs", 1, "--json", tmp_path / "scores.json") == 0
    return json.loads((tmp_path / "scores.json").read_text())["trackers"]["fusion"]


def test_it_keeps_to_one_person_in_a_crowd(sequences, tmp_path):
    crowds = [sequences / "people" / name for name in ("ETH-Sunnyday", "MOT17-09")]
    scores = figures(tmp_path, *crowds, "--protocol", "people", "--directions", "forward")
    assert scores["held"] > 0.8
    assert scores["astray"] < 0.12


def test_it_admits_a_slow_cover_and_outgrows_a_roomy_box(sequences, tmp_path):
    events = "slow_cover,slow_plain_cover,roomy_box"
    scores = figures(tmp_path, sequences / "otb", "--protocol", "disturbance", *WINDOWS, "--events", events)
    assert scores["cover_admitted"] > 0.95
    assert scores["roomy_held"] > 0.85
    assert scores["roomy_astray"] == 0


def test_it_takes_nothing_else_in_a_long_absence(sequences, tmp_path):
    words = ("--protocol", "disturbance", *WINDOWS, "--sequences", "BlurBody", "--events", "absence")
    scores = figures(tmp_path, sequences / "otb", *words)
    assert (scores["absence_astray"], scores["absence_found"]) == (0, 1)
