from pathlib import Path

import pytest

from visual_tracker.evaluation.parameter_files import read_config
from visual_tracker.evaluation.tracker_options import choose_trackers
from visual_tracker.trackers import DEFAULT_TRACKER, TRACKER_NAMES

CONFIG = Path(__file__).parents[2] / "config"
SHIPPED = [path for path in sorted(CONFIG.glob("*.yaml")) if path.stem in ("tracker", *TRACKER_NAMES)]
NESTED = "/**:\n  ros__parameters:\n    tracker: kcf\n    kcf:\n      watch: false\n"


def chosen(tmp_path, text, names=(), assignments=()):
    (tmp_path / "robot.yaml").write_text(text, "utf-8")
    return [choice[1:3] for choice in choose_trackers(names, read_config([tmp_path / "robot.yaml"]), assignments)]


@pytest.mark.parametrize(
    "text",
    [
        NESTED,
        "\ufeff" + NESTED.replace("\n", "\r\n"),
        NESTED.replace("false", "Off"),
        NESTED.replace("/**", "/robot/eyes"),
        "robot:\n  tracker:\n    ros__parameters: {tracker: kcf, kcf.watch: no}\n",
        NESTED + "camera:\n  ros__parameters:\n    rate: 30\n",
        "tracker:\n  ros__parameters: {kcf.watch: true}\n" + NESTED,
    ],
)
def test_the_nodes_yaml_chooses_the_tracker_and_its_settings(tmp_path, text):
    assert chosen(tmp_path, text) == [("kcf", {"watch": False})]


@pytest.mark.parametrize("path", SHIPPED, ids=lambda p: p.name)
def test_every_shipped_file_is_taken(path):
    (choice,) = choose_trackers([], read_config([path]))
    assert choice.name == (DEFAULT_TRACKER if path.stem == "tracker" else path.stem)


def test_a_variant_wins_over_set_and_set_over_the_file(tmp_path):
    choices = chosen(tmp_path, NESTED, ["kcf,kcf:watch=no"], ["watch:=true"])
    assert choices == [("kcf", {"watch": True}), ("kcf", {"watch": False})]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (NESTED.replace("watch", "wach"), "did you mean 'watch'"),
        (NESTED.replace("  kcf:", "  kfc:"), "did you mean 'kcf'"),
        (NESTED.replace("tracker: kcf", "traker: kcf"), "did you mean 'tracker'"),
        (NESTED.replace("tracker: kcf", "target_heigth: 1.7"), "did you mean 'target_height'"),
        (NESTED.replace("tracker: kcf", "intensity_rang: 0,4095"), "did you mean 'intensity_range'"),
        (NESTED.replace("false", "maybe"), "watch must be true or false; got 'maybe'"),
        (NESTED.replace("ros__", "ros_"), "ros__parameters"),
        (NESTED.replace("      watch", "\twatch"), "not valid YAML.* line 5"),
        (NESTED.replace("/**", "left") + NESTED.replace("/**", "right"), "several tracker nodes"),
        ("", "no tracker parameters"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        chosen(tmp_path, text)


def test_several_values_give_a_variant_for_each_combination():
    choices = choose_trackers(["kcf,kcf:cells=24"], {}, ["window=2, 3", "cells=20,30"])
    assert [(choice.label, choice.settings["window"], choice.settings["cells"]) for choice in choices] == [
        *((f"kcf:window={window}:cells={cells}", window, cells) for window in (2, 3) for cells in (20, 30)),
        *((f"kcf:cells=24:window={window}", window, 24) for window in (2, 3)),
    ]
    with pytest.raises(ValueError, match="more than 100 combinations"):
        choose_trackers(["kcf"], {}, [f"{name}={','.join(map(str, range(11)))}" for name in ("window", "cells")])


def test_every_command_takes_the_nodes_parameters_for_its_targets():
    (choice,) = choose_trackers(["kcf"], {"freeze_after": "0", "detection_class": "person"})
    targets = choice.target_set()
    assert (targets.freeze_after, targets.detection_class) == (0, "person")
    with pytest.raises(ValueError, match="freeze_after"):
        choose_trackers(["kcf"], {"freeze_after": "soon"})
