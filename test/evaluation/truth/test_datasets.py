import math

import numpy as np
import pytest

from support.recordings import (
    image_messages,
    message,
    scene,
    stamp_of,
    write_bag,
    write_folder,
    write_sequence,
    write_truth,
    write_video,
)
from visual_tracker.evaluation.truth.datasets import Recording, find_recordings, select
from visual_tracker.evaluation.truth.footage import open_footage

BOXES = scene()[1]


def numbered_images(count):
    return [np.full((8, 8), number % 256, np.uint8) for number in range(count)]


def steps_of(recording):
    with open_footage(recording) as footage:
        return list(footage.steps())


def truths(recording):
    """For each frame, the left of its box, or what is known instead."""
    lefts = [step.truth and step.truth.x for step in steps_of(recording)]
    return ["unknown" if x is None else "absent" if math.isnan(x) else pytest.approx(x, abs=1e-4) for x in lefts]


def with_gaps(**frames):
    gaps = {frame: kind for kind, numbers in frames.items() for frame in numbers}
    return [gaps.get(frame, box[0]) for frame, box in enumerate(BOXES)]


def test_otb_has_a_sequence_for_each_numbered_file_that_is_not_empty(tmp_path):
    for name in ("Jogging", "Human4"):
        write_folder(tmp_path / name / "img", numbered_images(1))
        for number in (1, 2):
            write_truth(tmp_path / name / f"groundtruth_rect.{number}.txt")
    (tmp_path / "Human4/groundtruth_rect.1.txt").write_text("")
    found = {recording.name: recording.truth_file.name[-5] for recording in find_recordings([tmp_path])}
    assert found == {"Human4": "2", "Jogging-1": "1", "Jogging-2": "2"}


@pytest.mark.parametrize(
    ("name", "frames", "rows", "first"), [("David", 770, 471, 299), ("Football1", 81, 74, 0), ("Tiger1", 354, 354, 5)]
)
def test_otbs_official_exceptions_are_known(tmp_path, name, frames, rows, first):
    write_sequence(tmp_path / name, numbered_images(frames), [(1, 1, 4, 4)] * rows)
    annotated = [step.image[0, 0] for step in steps_of(*find_recordings([tmp_path])) if step.truth]
    assert annotated == [number % 256 for number in range(first, min(first + rows, frames))]


@pytest.mark.parametrize("rows", [11, 13])
@pytest.mark.parametrize(("name", "write"), [("run", write_folder), ("run.avi", write_video), ("run", write_bag)])
def test_other_differences_in_number_are_refused_with_both_counts(tmp_path, name, write, rows):
    write(tmp_path / name)
    write_truth(tmp_path / "run.csv", [BOXES[0]] * rows)
    with pytest.raises(ValueError, match=f"12 frames but {rows} rows"):
        steps_of(*find_recordings([tmp_path]))


def test_in_vot_polygons_are_enclosed_and_nan_is_unknown(tmp_path):
    write_folder(tmp_path / "color")
    rows = [f"{x},{y + 1},{x + 1},{y},{x + w},{y + 1},{x + 1},{y + h}" for x, y, w, h in BOXES]
    (tmp_path / "groundtruth.txt").write_text("\n".join([*rows[:11], "NaN,NaN,NaN,NaN"]))
    (tmp_path / "occlusion.tag").write_text("0\n1\n1\n")
    (recording,) = find_recordings([tmp_path])
    assert truths(recording) == with_gaps(unknown=[11])
    with open_footage(recording) as footage:
        assert np.flatnonzero(footage.tags["occlusion"]).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("tag", "gone"), [("sequence", [5, 6]), ("out_of_view.tag", [5]), ("occlusion.tag", range(1, 11))]
)
def test_in_vots_long_term_sets_nan_is_absent(tmp_path, tag, gone):
    write_folder(tmp_path / "color")
    write_truth(tmp_path / "groundtruth.txt", [[math.nan] * 4 if n in gone else box for n, box in enumerate(BOXES)])
    (tmp_path / tag).write_text("0\n")
    assert truths(*find_recordings([tmp_path])) == with_gaps(absent=gone)


def test_a_mot_sequence_of_one_track_has_its_own_rate_and_is_absent_where_it_has_no_row(tmp_path):
    write_folder(tmp_path / "img1")
    (tmp_path / "gt").mkdir()
    write_truth(tmp_path / "gt/gt.txt", [(n + 1, 1, *box, n != 3, 1, 1) for n, box in enumerate(BOXES[:10])])
    (tmp_path / "seqinfo.ini").write_text("[Sequence]\nframeRate=10\n")
    (recording,) = find_recordings([tmp_path])
    assert truths(recording) == with_gaps(unknown=[3], absent=[10, 11])
    assert steps_of(recording)[1].stamp_ns == 10**8


def cvat_box(frame, more=""):
    x, y, width, height = BOXES[frame]
    return f'<box frame="{frame}" xtl="{x}" ytl="{y}" xbr="{x + width}" ybr="{y + height}" {more}/>'


@pytest.mark.parametrize(("frames", "name"), [("images", "annotations.xml"), ("run", "run.xml")])
def test_cvats_video_xml_says_where_the_target_is_outside_and_which_frames_its_task_had(tmp_path, frames, name):
    write_folder(tmp_path / frames)
    meta = "<start_frame>2</start_frame><stop_frame>10</stop_frame><frame_filter>step=2</frame_filter>"
    tracks = [cvat_box(2) + cvat_box(4, 'outside="0"') + cvat_box(6, 'outside="1"'), cvat_box(10)]
    body = "".join(f'<track label="saucer">{track}</track>' for track in tracks)
    (tmp_path / name).write_text(f"<annotations><meta><job>{meta}</job></meta>{body}</annotations>")
    assert truths(*find_recordings([tmp_path])) == with_gaps(unknown=[0, *range(1, 12, 2)], absent=[6, 8])


@pytest.mark.parametrize(
    "shape", ['<box xtl="0" ytl="20" xbr="50" ybr="30" rotation="90"/>', '<polygon points="20,9;30,0;25,50"/>']
)
def test_cvats_turned_boxes_and_polygons_are_enclosed(tmp_path, shape):
    write_folder(tmp_path / "run")
    (tmp_path / "run.xml").write_text(f'<annotations><image id="1">{shape}</image></annotations>')
    assert steps_of(*find_recordings([tmp_path]))[1].truth == pytest.approx((20, 0, 10, 50))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<annotations><track>", "not CVAT's XML: no element found"),
        ("<annotation><object/></annotation>", "holds no boxes"),
        ('<annotations><track><box frame="0"/></track></annotations>', "a shape has no 'xtl'"),
        (f"<annotations>{f'<track>{cvat_box(0)}</track>' * 2}</annotations>", "several boxes for frame 0"),
    ],
)
def test_other_xml_is_refused_with_the_cause(tmp_path, text, cause):
    write_folder(tmp_path / "run")
    (tmp_path / "run.xml").write_text(text)
    with pytest.raises(ValueError, match=cause):
        steps_of(*find_recordings([tmp_path]))


def test_uav123s_sequences_may_be_parts_of_a_folder(tmp_path):
    for name in ("bike1", "bird1"):
        write_folder(tmp_path / "data_seq/UAV123" / name, numbered_images(9))
    for name, rows in (("UAV123/bike1", 9), ("UAV123/bird1_2", 3), ("UAV123/att/bike1", 1), ("UAV20L/bird1", 9)):
        (tmp_path / "anno" / name).parent.mkdir(parents=True, exist_ok=True)
        write_truth(tmp_path / f"anno/{name}.txt", [(1, 1, 4, 4)] * rows)
    entry = "struct('name','bird1_2','path','D:\\bird1\\','startFrame',{},'endFrame',{},'nz',6),...\n"
    (tmp_path / "configSeqs.m").write_text(entry.format(2, 3) + entry.format(5, 7))

    def frames(path):
        return {each.name: [step.image[0, 0] for step in steps_of(each)] for each in find_recordings([path])}

    assert frames(tmp_path) == {"bike1": list(range(9)), "bird1_2": [4, 5, 6]}
    assert frames(tmp_path / "anno/UAV20L") == {"bird1": list(range(9))}


def test_lasot_marks_absence_in_two_files(tmp_path):
    folder = tmp_path / "cup" / "cup-1"
    write_folder(folder / "img")
    write_truth(folder / "groundtruth.txt")
    (folder / "full_occlusion.txt").write_text("0,0,1,0,0,0,0,0,0,0,0,0")
    (folder / "out_of_view.txt").write_text("0,0,0,0,0,1,0,0,0,0,0,0")
    (recording,) = find_recordings([tmp_path])
    assert (recording.name, truths(recording)) == ("cup-1", with_gaps(absent=[2, 5]))


def test_got10k_keeps_its_images_beside_its_labels(tmp_path):
    folder = write_folder(tmp_path / "val" / "GOT-10k_Val_000001")
    write_truth(folder / "groundtruth.txt")
    (folder / "absence.label").write_text("0\n" * 11 + "1\n")
    (folder / "cover.label").write_text("8\n" * 12)
    (tmp_path / "val/list.txt").write_text(folder.name)
    assert truths(*find_recordings([tmp_path])) == with_gaps(absent=[11])


def test_sequences_of_one_name_are_told_apart_by_their_folders(tmp_path):
    for day in ("monday", "tuesday"):
        write_sequence(tmp_path / day / "run", numbered_images(1))
    assert [recording.name for recording in find_recordings([tmp_path])] == ["monday/run", "tuesday/run"]


def test_selection_takes_patterns_and_refuses_a_misspelt_name(tmp_path):
    recordings = [Recording(name, tmp_path) for name in ("Car4", "Jogging-1", "Jogging-2")]
    assert select(recordings, ["Jog*"], ["*-1"]) == recordings[2:]
    with pytest.raises(ValueError, match="did you mean 'Car4'"):
        select(recordings, ["Car5"])


@pytest.mark.parametrize(("column", "key"), [("frame", str), ("stamp", lambda frame: f"{stamp_of(frame) / 1e9:.3f}")])
def test_a_bags_truth_may_cover_only_some_frames(tmp_path, column, key):
    write_bag(tmp_path / "run")
    rows = [f"{key(frame)},{','.join(map(str, BOXES[frame]))}" for frame in (9, 2, 5)]
    (tmp_path / "run.csv").write_text("\n".join([f"{column},x,y,width,height", *rows]))
    assert truths(*find_recordings([tmp_path])) == with_gaps(unknown=set(range(12)) - {2, 5, 9})


def test_stamps_of_another_clock_are_refused(tmp_path):
    write_bag(tmp_path / "run")
    (tmp_path / "run.csv").write_text("stamp,x,y,w,h\n0.0,1,2,30,40\n0.033,1,2,30,40\n")
    with pytest.raises(ValueError, match=r"2 of the 2 stamps .* match no frame"):
        steps_of(*find_recordings([tmp_path]))


def test_the_truth_may_be_polygons_in_the_bag(tmp_path):
    def polygon(frame):
        x, y, width, height = BOXES[frame]
        corners = [] if frame == 4 else [(x, y, 0), (x + width, y + height, 0)]
        outline = message("geometry_msgs/msg/Polygon", [message("geometry_msgs/msg/Point32", *c) for c in corners])
        return "/truth", message("geometry_msgs/msg/PolygonStamped", outline, stamp=stamp_of(frame))

    bag = write_bag(tmp_path / "run", [*image_messages(), *map(polygon, range(11))])
    assert truths(Recording("run", bag, truth_topic="/truth")) == with_gaps(absent=[4], unknown=[11])
    with pytest.raises(ValueError, match="--truth-topic with one of /truth"):
        steps_of(Recording("run", bag))


def test_the_truth_may_be_detections_that_only_the_bag_defines(tmp_path):
    typesys = pytest.importorskip("rosbags.typesys")
    store = typesys.get_typestore(typesys.Stores.ROS2_HUMBLE)
    for name, fields in {
        "Point2D": "float64 x\nfloat64 y",
        "Pose2D": "Point2D position\nfloat64 theta",
        "BoundingBox2D": "Pose2D center\nfloat64 size_x\nfloat64 size_y",
        "Detection2D": "BoundingBox2D bbox",
        "Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
    }.items():
        store.register(typesys.get_types_from_msg(fields, f"vision_msgs/msg/{name}"))

    def make(name, *fields):
        return store.types[f"vision_msgs/msg/{name}"](*fields)

    entries = image_messages()
    for (_, image), (x, y, width, height) in zip(image_messages(), BOXES, strict=True):
        box = make("BoundingBox2D", make("Pose2D", make("Point2D", x + width / 2, y + height / 2), 0), width, height)
        entries.append(("/truth", make("Detection2DArray", image.header, [make("Detection2D", box)])))
    bag = write_bag(tmp_path / "run", entries, store=store)
    assert truths(Recording("run", bag, truth_topic="/truth")) == with_gaps()
