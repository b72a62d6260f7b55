import json

import numpy as np
import pytest

from support.recordings import BOX, image_messages, run, scene, write_bag, write_folder, write_truth

FRAMES = 12


def write_mot(path, boxes, last="0.9"):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = (
        f"{frame},1,{x + 1},{y + 1},{width},{height},{last}\n" for frame, (x, y, width, height) in enumerate(boxes, 1)
    )
    path.write_text("".join(rows))
    return path


def test_track_takes_a_mot_file_that_counts_from_one(tmp_path, offered):
    file = write_mot(tmp_path / "det.txt", scene()[1])
    assert run("track", write_folder(tmp_path / "run"), "--box", BOX, "--detections", file) == 0
    assert [stamp for _, stamp in offered] == [round(frame / 30, 3) for frame in range(FRAMES)]
    assert np.array([boxes[0][:4] for boxes, _ in offered]) == pytest.approx(np.array(scene()[1]))
    assert run("track", tmp_path / "run", "--box", BOX, "--detections", file, "--out", file) == 1


@pytest.mark.parametrize("text", ["", "1,-1,nan,5,20,20,0.9\n2,-1,5,5,-20,20,0.9\n"])
def test_a_detector_that_finds_nothing_or_nonsense_changes_no_result(text, tmp_path, capsys):
    (tmp_path / "det.txt").write_text(text)
    outputs = []
    for options in ((), ("--detections", tmp_path / "det.txt")):
        assert run("track", "demo", "--frames", 5, *options) == 0
        outputs.append(capsys.readouterr().out)
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize("command", [("track", "--box", BOX), ("eval", "--jobs", 1)])
def test_a_bags_topic_gives_the_boxes_of_the_targets_class(command, tmp_path, offered):
    typesys = pytest.importorskip("rosbags.typesys")
    store = typesys.get_typestore(typesys.Stores.ROS2_HUMBLE)
    for name, fields in {
        "Place": "float64 x\nfloat64 y",
        "BoundingBox2D": "Place center\nfloat64 size_x\nfloat64 size_y",
        "ObjectHypothesis": "string class_id\nfloat64 score",
        "Guess": "ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose",
        "Detection2D": "Guess[] results\nBoundingBox2D bbox",
        "Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
    }.items():
        store.register(typesys.get_types_from_msg(fields, f"vision_msgs/msg/{name}"))

    def make(name, *fields, package="vision_msgs"):
        return store.types[f"{package}/msg/{name}"](*fields)

    def detection(name, x, y, width, height):
        nowhere = store.deserialize_cdr(b"\0\1" + bytes(346), "geometry_msgs/msg/PoseWithCovariance")
        box = make("BoundingBox2D", make("Place", x + width / 2, y + height / 2), width, height)
        return make("Detection2D", [make("Guess", make("ObjectHypothesis", name, 0.5), nowhere)], box)

    entries = image_messages()
    for (_, image), box in list(zip(image_messages(), scene()[1], strict=True))[::4]:
        found = [detection("chair", 200, 20, 30, 30), detection("cup", *box)]
        entries.append(("/found", make("Detection2DArray", image.header, found)))
    bag = write_bag(tmp_path / "run", entries, store=store)
    write_truth(tmp_path / "run.txt")
    assert run(command[0], bag, *command[1:], "--detections", "/found") == 0
    assert np.array([boxes for boxes, _ in offered])[:, :, :4] == pytest.approx(np.array(scene()[1])[::4, None])


@pytest.mark.parametrize(
    ("options", "frames"),
    [((), range(0, 23, 2)), (("--detection-rate", 1), (0, 10, 20)), (("--detection-rate", 0), range(23))],
)
def test_the_people_protocol_has_a_robots_detector(options, frames, tmp_path, offered):
    sequence, box = tmp_path / "walk", (35, 60, 39, 64)
    write_folder(sequence / "img1", [scene()[0][0]] * 24)
    write_mot(sequence / "gt" / "gt.txt", [box] * 24, "1,1,1")
    write_mot(sequence / "det" / "det.txt", [box] * 24)
    (sequence / "seqinfo.ini").write_text("[Sequence]\nframeRate=10\n")
    words = ("--protocol", "people", "--directions", "backward", "--jobs", 1, "--json", tmp_path / "scores.json")
    assert run("eval", sequence, *words, "--detections", "det/det.txt", *options) == 0
    assert [stamp for _, stamp in offered] == [frame / 10 for frame in frames]  # The last frame's come too late.
    assert json.loads((tmp_path / "scores.json").read_text())["detections"]["delay"] == 0.1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--detections", "absent.txt"), "no file absent.txt"),
        (("--detection-rate", 5), "go with --detections"),
        (("--detections", "x", "--detection-delay", "nan"), "from 0 to 1"),
    ],
)
def test_bad_options_are_named(options, cause, capsys):
    assert run("track", "demo", *options) == 1
    assert cause in capsys.readouterr().err
