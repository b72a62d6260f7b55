"""Each part of the monitor, on the smallest scene that needs it."""

import math

import numpy as np
import pytest

from support.photo_stage import START, render, swaying
from visual_tracker.appearance.gallery import Gallery
from visual_tracker.appearance.layouts import colour_layouts
from visual_tracker.media.compositing import paste, shift
from visual_tracker.trackers import Context, create_tracker
from visual_tracker.trackers.monitor.course import Course
from visual_tracker.trackers.monitor.cues.colour import ColourCue
from visual_tracker.trackers.monitor.cues.identity import IdentityCue
from visual_tracker.trackers.monitor.cues.scenery import SceneryCue
from visual_tracker.trackers.monitor.cues.whereabouts import WhereaboutsCue
from visual_tracker.trackers.monitor.evidence import LOSE_BELOW, weigh
from visual_tracker.trackers.monitor.model import TargetModel
from visual_tracker.trackers.monitor.search import Search
from visual_tracker.vision.boxes import Box, overlap
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene

HERE, THERE = Pose(START), Pose(START.moved(150, 0))


def likeness(cue, pose):
    return cue.choose([pose], [1.0], 0.0)[1]


def test_a_gallery_is_bounded_and_keeps_its_first_descriptors():
    rows = np.linalg.qr(np.random.default_rng(0).normal(size=(300, 300)))[0].astype(np.float32)
    gallery = Gallery(rows[:1], rows[1:2])
    for target, distractor in rows[2:].reshape(-1, 2, 300):
        gallery.learn([target], [distractor])
    first, target, distractor = gallery.compare(rows[[0, -2, -1]])
    assert min(first.score, first.first, target.score) > 0.9
    assert abs(distractor.score) < 0.1


def test_a_distractor_that_was_seen_scores_lower_than_before():
    image = render(START, THERE.box)
    x, y, width, height = map(round, START)
    paste(image, image[y : y + height * 2 // 3, x : x + width].copy(), THERE.box._replace(height=height * 2 // 3))
    cue = IdentityCue(Scene(image), HERE)
    before = likeness(cue, THERE)
    cue.note_distractors([THERE], HERE)
    after = likeness(cue, THERE)
    assert before.by_layout.score > 0.3 > 0.1 > after.by_layout.score
    assert weigh(cue.read(after)) < weigh(cue.read(before)) - 2


@pytest.mark.parametrize(("lost_after", "is_learnt"), [(0.1, False), (0.5, True)])
def test_a_sighting_is_learnt_only_if_the_target_is_not_lost_right_after_it(lost_after, is_learnt):
    scene = Scene(render(START))
    cue = IdentityCue(scene, HERE)
    scene.advance(render(None, START), 5.0)
    cue.remember(likeness(cue, HERE), HERE, [])
    assert cue.scores([HERE])[0] < 0.5
    scene.advance(scene.image, lost_after)
    cue.roll_back(scene.time - 0.2)
    assert (cue.scores([HERE])[0] > 0.8) == is_learnt


def test_nothing_is_learnt_while_something_else_is_in_the_box_until_that_has_lasted():
    scene = Scene(render(START))
    cue = IdentityCue(scene, HERE)
    scene.advance(scene.image, 5.0)
    cue.learn(likeness(cue, HERE), 0.1)
    scene.advance(render(None, START), 0.1)
    assert cue.cleanness(likeness(cue, HERE)) == 0
    scene.advance(scene.image, 10.0)
    assert cue.cleanness(likeness(cue, HERE)) == 1


def test_a_look_alike_beside_a_clear_target_is_learnt_at_once():
    image = render(START)
    x, y, width, height = map(round, START)
    paste(image, image[y : y + height * 2 // 3, x : x + width].copy(), THERE.box._replace(height=height * 2 // 3))
    cue = IdentityCue(Scene(image), HERE)
    pair = cue.choose([HERE, THERE], [1.0, 0.5], 0.0)[1]
    cue.note_neighbour(pair)
    assert pair.neighbour > 0.3 > 0.15 > cue.scores([THERE])[0]


def test_a_layout_says_little_of_the_background_in_a_box():
    def layouts(backdrop):
        image = np.full((240, 320, 3), backdrop, np.uint8)
        image[90:146, 72:96] = 200, 0, 200
        return colour_layouts(Scene(image), [HERE])[0]

    assert layouts((0, 160, 0)) @ layouts((200, 200, 200)) > 0.85


def test_a_target_is_kept_through_light_that_changes_slowly():
    tracker = followed()[0]
    for index in range(45, 135):
        glare = min((index - 44) / 60, 1.0) * np.array([130, 40, 0])
        result = tracker.update(np.clip(render(swaying(index)) + glare, 0, 255).astype(np.uint8))
        assert result.found
    assert result.confidence > 0.7


def test_a_cut_to_a_darker_picture_is_not_a_step_in_the_light():
    def since_light_step(image):
        scene = Scene(render(START))
        scene.advance(image, 0.03)
        return scene.since_light_step

    assert since_light_step(render(START) // 4) == 0
    assert since_light_step(np.random.default_rng(0).integers(5, 20, (240, 320, 3), np.uint8)) == math.inf


def test_identity_outvotes_a_somewhat_higher_peak():
    cue = IdentityCue(Scene(render(START, THERE.box)), HERE)
    assert [cue.choose([THERE, HERE], [1.0, 0.8], say)[0] for say in (0.0, 2.0)] == [0, 1]


def test_colours_that_have_gone_count_against_a_place():
    cue = ColourCue(0.8, 0.6)
    assert weigh(cue.read(0.2)) < weigh(cue.read(0.8)) == 0
    assert cue.most_covered(0.8, 0.6) < 0.2 < 0.9 < cue.most_covered(0.2, 0.1)


def test_what_was_there_while_the_target_was_elsewhere_is_scenery():
    scene = Scene(render(START))
    cue = SceneryCue(scene, HERE)
    assert cue.read(THERE) == {"scenery": -1}
    assert weigh(cue.read(THERE)) < LOSE_BELOW - 1
    scene.advance(render(THERE.box), 1.0)
    assert weigh(cue.read(THERE)) > -0.5


def test_a_doubtful_box_in_which_nothing_stirs_is_scenery():
    scene = Scene(render(START))
    cue = SceneryCue(scene, HERE)
    scene.advance(render(), 0.1)
    cue.doubt(HERE)
    assert cue.read(HERE) == {"scenery": 0}
    scene.advance(render(), 0.3)
    assert cue.read(HERE) == {"scenery": -1}


def walked(scene, end, speed=60):
    """The course of a target that has gone right for two seconds."""
    course = Course(scene.time - 2, end.moved(-2 * speed, 0))
    for back in np.linspace(1.9, 0, 20):
        course.observe(scene.time - back, end.moved(-back * speed, 0))
    return course


def test_the_bar_rises_with_time_and_distance_and_against_the_heading():
    scene = Scene(render())
    cue = WhereaboutsCue(scene, walked(scene, THERE), THERE)
    scene.advance(scene.image, 0.5)
    best = weigh(cue.read(THERE, THERE, 60))
    assert weigh(cue.read(HERE, THERE, 60)) < best - 0.5
    assert weigh(cue.read(THERE, THERE, -60)) < best - 1
    later = []
    for _ in range(2):
        scene.advance(scene.image, 100.0)
        later.append(weigh(cue.read(THERE, THERE, 0)))
    assert best - 2 > later[0] > later[1]


def test_a_foreseen_place_speaks_for_what_is_there_but_only_briefly():
    scene = Scene(render())
    cue = WhereaboutsCue(scene, walked(scene, THERE), THERE)
    scene.advance(scene.image, 2.0)
    unforeseen = weigh(cue.read(THERE, THERE, 0))
    cue.foresee()
    assert weigh(cue.read(THERE, THERE, 0)) > unforeseen + 2
    assert cue.read(HERE, THERE, 0)["foreseen"] == 0
    scene.advance(scene.image, 1.0)
    assert cue.read(THERE, THERE, 0)["foreseen"] == 0


def test_the_heading_of_a_target_that_darts_about_counts_for_little():
    scene = Scene(render())
    darting = Course(-1.0, THERE)
    for step in range(1, 9):
        darting.observe(step / 8 - 1, THERE.moved(7.5 * step, 40 * (step % 2)))
    cues = [WhereaboutsCue(scene, course, THERE) for course in (walked(scene, THERE), darting)]
    steady, erratic = (cue.read(HERE, THERE, -60) for cue in cues)
    assert steady["heading"] < 4 * erratic["heading"] <= 0
    assert steady["distance"] < erratic["distance"]


def test_a_target_that_left_by_an_edge_is_expected_back_there():
    scene, right, left = Scene(render()), HERE.at(310, 120), HERE.at(10, 120)
    cue = WhereaboutsCue(scene, walked(scene, right), right)
    assert weigh(cue.read(left, left, 0)) < weigh(cue.read(right, right, 0)) < weigh({"left": -0.5})


def test_a_loss_undoes_what_the_filters_learnt_just_before_it():
    scene = Scene(render(START))
    model = TargetModel(scene, START, 32, 0.6)
    before = model.sight(HERE).fix.score
    scene.advance(render(None, START), 0.1)
    for _ in range(40):
        model.correlation.learn(model.sight(HERE).fix, 1.0)
    scene.advance(render(START), 0.1)
    assert model.sight(HERE).fix.score < 0.98 * before
    model.roll_back()
    assert model.sight(HERE).fix.score == pytest.approx(before)


def test_the_survey_learns_what_else_is_in_the_picture():
    model = TargetModel(Scene(render(START, THERE.box)), START, 32, 0.6)
    before = likeness(model.identity, THERE).by_layout.distractor
    Search(model).survey(HERE)
    assert likeness(model.identity, THERE).by_layout.distractor > before + 0.1


def test_the_fast_path_is_taken_only_while_nothing_changes():
    scene = Scene(render(START))
    model = TargetModel(scene, START, 32, 0.6)
    model.learn(model.sight(HERE), 0.03)
    scene.advance(render(START), 0.03)
    assert not model.sight(HERE, fast=True).examined
    scene.advance(render(None, START), 0.03)
    assert model.sight(HERE, fast=True).examined


def followed(size=(320, 240)):
    tracker = create_tracker()
    tracker.init(render(START, size=size), START)
    for index in range(1, 45):
        tracker.update(render(swaying(index), size=size))
    return tracker, swaying(44)


@pytest.mark.parametrize(
    ("part", "name"),
    [(TargetModel, "roll_back"), (Search, "survey"), (IdentityCue, "remember")],
)
def test_the_monitor_uses_each_of_its_slow_parts(monkeypatch, part, name):
    def results():
        tracker, box = followed()
        beside = box.moved(90, 60)
        frames = [(box, beside)] * 20 + [(None, box.moved(8, 0))] * 12 + [(box.moved(30, 0), beside)] * 8
        answers = [repr(tracker.update(render(*boxes))) for boxes in frames]
        return answers, tracker._monitor._model.sight(Pose(box)).evidence

    whole = results()
    monkeypatch.setattr(part, name, lambda *_, **__: None)
    assert results() != whole


def test_a_candidate_is_judged_by_the_heading_that_the_target_had(monkeypatch):
    read, headings = WhereaboutsCue.read, []

    def heading_right(cue, pose, expected, velocity):
        headings.append(read(cue, pose, expected, 60)["heading"])
        return read(cue, pose, expected, velocity)

    monkeypatch.setattr(WhereaboutsCue, "read", heading_right)
    followed()[0].update(render())
    assert headings[0] > 0.3


def test_what_was_followed_into_a_loss_is_still_followed():
    tracker, box = followed()
    for step in range(25):
        result = tracker.update(render(None, box.moved(-2 * step, 2 * step)))
    assert not result.found
    assert math.dist(result.box.centre, box.moved(-48, 48).centre) < 20


@pytest.mark.parametrize(
    ("growth", "place"), [(0.5, (1150, 640)), (0.6, (640, 60)), (0.6, (90, 600)), (0.6, (900, 380)), (2, (1000, 300))]
)
def test_a_target_is_found_anywhere_at_half_to_twice_its_size(growth, place):
    size = (1280, 720)
    tracker, _ = followed(size)
    assert not any(tracker.update(render(size=size)).found for _ in range(15))
    back = Box.around(*place, START.width * growth, START.height * growth)
    image = render(back, size=size)
    result = next(each for each in (tracker.update(image) for _ in range(450)) if each.found)
    assert overlap(result.box, back) > 0.5


def test_known_camera_motion_moves_the_window_where_the_pictures_cannot():
    def after_a_turn(context):
        tracker, box = followed((1280, 720))
        turned = shift(render(size=(1280, 720))[::-1].copy(), 600, 0)
        paste(turned, render(box)[round(box.y) :][:56, round(box.x) :][:, :48], box.moved(900, 400))
        return tracker.update(turned, context=context).found

    assert (after_a_turn(None), after_a_turn(Context(shift=(900, 400)))) == (False, True)


def test_a_new_calibration_of_the_same_picture_does_not_resize_the_box():
    tracker, box = followed()
    assert overlap(tracker.update(render(box), context=Context(zoom=1.5)).box, box) > 0.8


@pytest.mark.parametrize("value", [1e300, math.inf, math.nan])
def test_impossible_camera_motion_is_ignored(value):
    tracker, box = followed()
    result = tracker.update(render(box), context=Context(zoom=value, shift=(value, 0), expected=(0, value)))
    assert result.found
    assert overlap(result.box, box) > 0.8
