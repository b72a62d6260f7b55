import itertools
from pathlib import Path

import numpy as np
import pytest

from visual_tracker.evaluation.following import RECORD, Step, Trace
from visual_tracker.evaluation.jobs import Window
from visual_tracker.evaluation.protocols import multi_start, traps
from visual_tracker.evaluation.protocols.clips import Clip, stored_clip
from visual_tracker.evaluation.protocols.disturbances import Props, judge
from visual_tracker.evaluation.protocols.events import EVENTS, perform, write_script
from visual_tracker.evaluation.protocols.windows import plan_windows
from visual_tracker.evaluation.truth.datasets import Recording
from visual_tracker.trackers import Box, State

GROUND, TARGET, PROP = 100, 250, 10
BOXES = np.array([(30 + frame // 5, 20, 20, 30) for frame in range(125)], float)


def picture(box):
    x, y, width, height = map(int, box)
    image = np.full((70, 200), GROUND, np.uint8)
    image[y : y + height, x : x + width] = TARGET
    return image


STEPS = [Step(n, round(n * 1e9 / 30), picture(box), Box(*box)) for n, box in enumerate(BOXES)]
CLIP = Clip(len(STEPS), STEPS.__getitem__)


def performed(event):
    script = write_script(event, BOXES, 200)
    return script, list(perform(script, CLIP.play(), np.full((8, 8), PROP, np.uint8)))


def bounds(image, value):
    rows, columns = np.nonzero(image == value)
    return columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1


def honest_trace(script):
    records = np.zeros(125, RECORD)
    records["frame"], records["annotated"] = np.arange(125), True
    records["truth"] = records["box"] = script.truth
    records["state"] = np.where(script.hidden, State.LOST, State.TRACKING)
    return Trace(records)


@pytest.mark.parametrize("event", EVENTS)
def test_the_truth_is_where_the_target_is_drawn_before_and_after_every_event(event):
    for step in performed(event)[1]:
        if not 40 <= step.frame < 85:
            assert bounds(step.image, TARGET) == step.truth
    np.testing.assert_array_equal([step.image for step in CLIP.play()], [picture(box) for box in BOXES])


@pytest.mark.parametrize("event", ["occlusion", "exit", "decoy"])
def test_hidden_frames_are_those_that_show_nothing_of_the_target(event):
    script, steps = performed(event)
    assert script.hidden[47:77].all()
    assert [step.image.max() <= GROUND for step in steps] == script.hidden.tolist()


def test_the_board_is_larger_than_the_target_and_leaves_by_the_far_side():
    steps = performed("occlusion")[1]
    assert bounds(steps[60].image, PROP) == steps[60].truth.grown(1.6)
    assert bounds(steps[41].image, PROP)[0] < steps[41].truth.x
    assert bounds(steps[83].image, PROP)[0] > steps[83].truth.x


@pytest.mark.parametrize(("event", "levels"), [("darken", [30, 75]), ("brighten", [220, 255])])
def test_the_light_steps_and_steps_back(event, levels):
    steps = performed(event)[1]
    assert [np.unique(steps[n].image).tolist() for n in (39, 40, 84, 85)] == [[100, 250], levels, levels, [100, 250]]


@pytest.mark.parametrize(("event", "frame"), [("jump", 40), ("exit", 85), ("decoy", 85)])
def test_the_target_ends_up_30_percent_of_the_width_away(event, frame):
    assert (write_script(event, BOXES, 200).truth[frame:, 0] - BOXES[frame:, 0] == 60).all()


def test_a_jump_is_cut_short_where_the_target_would_leave():
    assert write_script("jump", BOXES, 200, jump=0.9).truth[-1, 0] + 20 == 200


def test_the_decoy_has_the_targets_size_and_is_there_only_while_it_is_away():
    script, steps = performed("decoy")
    assert [PROP in step.image for step in steps] == script.hidden.tolist()
    assert bounds(steps[60].image, PROP)[2:] == (20, 30)


def test_a_crossing_takes_20_frames():
    assert [step.frame for step in performed("crossing")[1] if PROP in step.image] == list(range(40, 60))


def test_dropped_frames_leave_gaps_in_the_stamps():
    periods = np.diff([step.stamp_ns for step in performed("dropped")[1]]) * 30 / 1e9
    assert periods.round().tolist() == [1] * 39 + [5] * 9 + [1] * 40


def test_held_needs_over_80_percent_of_the_last_25_frames():
    script = write_script("none", BOXES, 200)
    trace = honest_trace(script)
    trace["state"][100:104] = State.LOST
    assert judge(script, trace) == {"held": 1, "false_alarms": 4 / 124}
    trace["state"][104], trace["illumination"][7] = State.LOST, True
    assert judge(script, trace) == {"held": 0, "false_alarms": 6 / 124}


@pytest.mark.parametrize(("delay", "named"), [(2, 1), (3, 0)])
def test_occlusion_must_be_named_by_the_third_covered_frame(delay, named):
    script = write_script("occlusion", BOXES, 200)
    trace, hidden = honest_trace(script), np.flatnonzero(script.hidden)
    trace["occlusion"][hidden[delay:]] = True
    trace["state"][hidden[:4]] = State.TRACKING
    assert judge(script, trace) == {
        "held": 1,
        "occlusion_named": named,
        "admitted": (len(hidden) - 4) / (len(hidden) - 3),
    }


@pytest.mark.parametrize(("frame", "also_occlusion", "named"), [(42, False, 1), (43, False, 0), (40, True, 0)])
def test_lighting_must_be_named_within_three_frames_and_not_as_occlusion(frame, also_occlusion, named):
    script = write_script("darken", BOXES, 200)
    trace = honest_trace(script)
    trace["illumination"][frame], trace["occlusion"][frame] = True, also_occlusion
    assert judge(script, trace)["lighting_named"] == named


@pytest.mark.parametrize(("frames", "took"), [(3, 0), (4, 1)])
def test_the_decoy_is_taken_by_claiming_it_in_more_than_three_frames(frames, took):
    script = write_script("decoy", BOXES, 200)
    trace = honest_trace(script)
    trace["box"][60:70], trace["state"][60 : 60 + frames] = script.cover[60:70], State.TRACKING
    assert judge(script, trace)["took_decoy"] == took


def trapped(trap, elsewhere=()):
    """Its steps, and its figures as a function of the frames in which a perfect box is claimed."""
    trial = traps.trial(trap, CLIP, (False, False), np.array([[0, 2 * PROP]], np.uint8), elsewhere)
    steps = list(trial.steps)

    def figures(claimed, moved=0):
        records = np.zeros(len(steps), RECORD)
        records["frame"], records["annotated"] = np.arange(len(steps)), True
        records["truth"] = records["box"] = [step.truth for step in steps]
        records["box"][:, 0] += moved
        records["state"][claimed] = State.TRACKING
        return trial.judge(Trace(records))

    assert (np.diff([step.stamp_ns for step in steps]) == 33_333_333).all()
    return steps, figures


@pytest.mark.parametrize(("trap", "is_plain"), [("slow_cover", False), ("slow_plain_cover", True)])
def test_a_slow_cover_takes_70_frames_and_stays(trap, is_plain):
    steps, figures = trapped(trap)
    assert all(TARGET in step.image for step in steps[:90])
    assert all(step.image.max() <= GROUND for step in steps[93:])
    for step in steps[109::45]:
        assert bounds(step.image < GROUND, True) == step.truth.grown(1.6)
        assert (np.unique(step.image).tolist() == [PROP, GROUND]) == is_plain
    assert figures(slice(100)) == {"cover_admitted": 100 / 107}


def test_a_roomy_box_is_held_by_its_centre_and_astray_after_15_frames_elsewhere():
    steps, figures = trapped("roomy_box")
    assert steps[0].truth == Box(*BOXES[0]).grown(1.6)
    assert [bounds(step.image, TARGET) for step in steps[1:]] == [step.truth for step in steps[1:]]
    assert figures(slice(200), moved=9) == {"roomy_held": 1, "roomy_astray": 0}
    assert figures(slice(200), moved=11) == {"roomy_held": 0, "roomy_astray": 0}
    assert [figures(slice(1, 1 + count), moved=20)["roomy_astray"] for count in (15, 16)] == [0, 1]


def test_an_absence_shows_other_clips_in_the_targets_size_and_colours():
    steps, figures = trapped("absence", itertools.repeat(np.full((9, 9, 3), PROP, np.uint8)))
    assert [TARGET in step.image for step in steps] == [True] * 60 + [False] * 1600 + [True] * 65
    assert {step.image.shape for step in steps} == {(70, 200)}
    assert figures(np.r_[:75, -16:0]) == {"absence_astray": 0, "absence_found": 1}
    assert figures(np.r_[:76, -15:0]) == {"absence_astray": 1, "absence_found": 0}


def test_an_absent_target_is_not_shown_by_another_annotation_of_its_footage():
    recordings = [Recording(name, Path(name)) for name in ("Jogging-1", "Jogging-2", "Car4")]
    assert plan_windows(recordings, [], Window())[0][1].elsewhere == recordings[2:]


def test_the_decoy_is_of_the_same_kind_and_from_another_clip():
    recordings = [Recording(name, Path(name)) for name in ("van", "walker", "bus", "runner")]
    texts = ["van:0:car", "van:200:car", "walker:0:person", "bus:5:car", "runner:0:person"]
    planned = plan_windows(recordings, texts, Window())
    assert [window.decoy_from[0].name for _, window in planned] == ["bus", "bus", "runner", "van", "walker"]
    assert all(recording not in window.board_from for recording, window in planned)


def test_the_board_is_cut_where_there_is_texture_and_no_target():
    image = picture(BOXES[0])
    image[:, 150::2] = 0
    props = Props.cut_from(image, Box(*BOXES[0]))
    assert np.unique(props.board).tolist() == [0, GROUND]
    assert np.unique(props.decoy).tolist() == [TARGET]


def test_multi_start_runs_go_both_ways_with_time_advancing_and_the_truth_mirrored():
    with stored_clip(CLIP.play()) as clip:
        runs = {name: list(steps) for name, steps in multi_start.runs(clip, 4)}
    assert {name: len(steps) for name, steps in runs.items()} == {
        "forward from 0": 125,
        "forward from 41, mirrored": 84,
        "reversed from 83": 84,
        "reversed from 124, mirrored": 125,
    }
    for steps in runs.values():
        assert all(bounds(step.image, TARGET) == step.truth for step in steps)
        assert (np.diff([step.stamp_ns for step in steps]) > 0).all()
