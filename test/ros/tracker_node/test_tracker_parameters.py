"""The tracker node's parameters: from files, from the command line, and while it runs."""

import dataclasses

import pytest
import yaml
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters
from rclpy.parameter import parameter_value_to_python

from support.harness import SHARE
from support.photo_stage import START, render, swaying
from support.tracker_rig import ON_START, Rig, box_of, is_on
from visual_tracker.ros.common.parameters import ROS_OWN
from visual_tracker.ros.tracker_node.settings import NodeSettings
from visual_tracker.targets import TargetSet
from visual_tracker.trackers import DEFAULT_TRACKER, TRACKER_NAMES
from visual_tracker.trackers.registry import BASELINES

SHIPPED = SHARE / "config" / "tracker.yaml"


def value_of(graph, name):
    return parameter_value_to_python(graph.call(GetParameters, "tracker/get_parameters", names=[name]).values[0])


def test_the_shipped_file_holds_the_defaults_for_any_node_name(graph):
    values = yaml.safe_load(SHIPPED.read_text())["/**"]["ros__parameters"]
    assert values.items() <= dataclasses.asdict(NodeSettings()).items()
    node = graph.start("tracker_node", arguments=["--params-file", SHIPPED, "-r", "__node:=other"])
    graph.wait_for_log(node, "Listening")
    assert f"Settings: tracker={DEFAULT_TRACKER!r}" in node.log
    assert "Ignoring" not in node.log


def test_every_parameter_is_described_and_numbers_have_ranges(graph):
    Rig(graph)
    names = graph.call(ListParameters, "tracker/list_parameters").result.names
    names = [name for name in names if not name.startswith(ROS_OWN)]
    assert {"tracker", "initial_box", "image_transport", "reliability", "intensity_range"} < set(names)
    assert any(name.startswith(f"{DEFAULT_TRACKER}.") for name in names)
    values = graph.call(GetParameters, "tracker/get_parameters", names=names).values
    descriptors = graph.call(DescribeParameters, "tracker/describe_parameters", names=names).descriptors
    for value, described in zip(map(parameter_value_to_python, values), descriptors, strict=True):
        assert described.description
        assert bool(described.floating_point_range) == (type(value) is float)
        assert bool(described.integer_range) == (type(value) is int)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ({"frame_timout": 1.0}, "did you mean 'frame_timeout'"),
        ({"tracker": "opencv_nano"}, "Nano"),
        ({"fusion.model_dir": "absent"}, "absent: No such file"),
    ],
)
def test_a_mistake_stops_the_node_from_starting(graph, mistake, cause):
    node = graph.start("tracker_node", mistake)
    assert node.wait(60) == 1
    assert cause in node.log
    assert "Traceback" not in node.log


def test_another_programs_key_is_named_and_a_tracker_that_is_not_chosen_keeps_its_setting(graph):
    rig = Rig(graph, {"wheel_radius": 0.1, "kcf.window": 3})
    assert "Ignoring an unknown parameter 'wheel_radius'" in rig.node.log
    assert (value_of(graph, "tracker"), value_of(graph, "kcf.window")) == (DEFAULT_TRACKER, 3.0)


@pytest.mark.parametrize("box", ["[60,90,48,56]", "60,90,48,56"])
def test_the_initial_box_may_be_integers_or_text(graph, box):
    rig = Rig(graph, arguments=["-p", f"initial_box:={box}"])
    assert box_of(rig.show(render(START)).targets[0]) == START


@pytest.mark.parametrize("in_file", [False, True])
def test_a_list_of_integers_and_floats_is_explained_in_one_line(graph, in_file):
    options = {"arguments": ["-p", "initial_box:=[60,90.5,48,56]"]}
    node = graph.start("tracker_node", **{"parameters": {"initial_box": [60, 90.5, 48, 56]}} if in_file else options)
    graph.wait_for_log(node, "mixes integers and floats")
    assert node.wait() == 1
    assert "Traceback" not in node.log


def test_the_tracker_and_its_settings_change_without_losing_the_target(graph):
    rig, index = Rig(graph, ON_START), 0
    ours = [name for name in TRACKER_NAMES if name not in BASELINES]
    for name, value in [("kcf.window", 3), *(("tracker", name) for name in ours)]:
        assert rig.set(name, value).successful
        assert value_of(graph, name) == value
        for _ in range(5):
            target = rig.show(render(swaying(index))).targets[0]
            assert (target.id, is_on(target, swaying(index))) == (1, True), value
            index += 1
    rig.diagnosis(lambda _, values: values["tracker"] == ours[-1])


def test_a_bad_value_is_refused_with_the_reason(graph):
    rig = Rig(graph, ON_START | {"tracker": "kcf", "kcf.window": 2.5})
    rig.show(render(START))
    for name, value, reason in [
        ("tracker", "kfc", "unknown tracker 'kfc'"),
        ("tracker", "opencv_nano", "Nano"),
        ("kcf.window", 99.0, "1.5"),
        ("kcf.window", 99, "from 1.5 to 5"),
        ("kcf.cells", "many", "whole number"),
        ("kcf.windw", 3.0, "did you mean 'window'"),
        ("reliability", "best-effort", "did you mean 'best_effort'"),
        ("intensity_range", [9, 1], "low < high"),
        ("initial_box", [900, 9, 9, 9], "inside the 320x240 image"),
    ]:
        result = rig.set(name, value)
        assert not result.successful
        assert reason in result.reason
    assert (value_of(graph, "tracker"), value_of(graph, "kcf.window")) == ("kcf", 2.5)
    assert (rig.show(render(START)).primary_id, is_on(rig.results[-1].targets[0], START)) == (1, True)
    assert rig.set("initial_box", [10, 20, 30, 40]).successful
    assert rig.show(render(START)).primary_id == 2


def test_a_refused_box_leaves_what_the_tracker_has_learnt(graph):
    rig, undisturbed = Rig(graph, ON_START), TargetSet()
    undisturbed.select(START)
    for index in range(20):
        if index == 10:
            assert not rig.set("initial_box", [900, 9, 9, 9]).successful
        image = render(swaying(index))
        (target,), (expected,) = rig.show(image).targets, undisturbed.update(image, rig.stamp_ns).targets
        assert box_of(target) == pytest.approx(expected.result.box, abs=1e-3)
