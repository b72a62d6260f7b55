import cv2
from visual_tracker.msg import TargetBox
from visual_tracker.srv import LoadTarget, SaveTarget

from support.photo_stage import START, render
from support.tracker_rig import ON_START, Rig, is_on
from visual_tracker.trackers.memory.saved_target import read_target

MOVED = START.moved(150, -40)


def is_found(rig, box):
    return any(is_on(rig.show(render(box)).targets[0], box) for _ in range(40))


def test_the_services_save_and_load_and_a_refusal_changes_nothing(graph, tmp_path):
    saved, picture, notes = tmp_path / "cup.target", tmp_path / "cup.png", tmp_path / "notes.txt"
    rig = Rig(graph, ON_START)
    assert "no frame" in graph.call(SaveTarget, "tracker/save_target", path=str(saved)).message
    rig.show(render(START))
    assert graph.call(SaveTarget, "tracker/save_target", path=str(saved)).success

    notes.write_text("mine")
    assert "not a saved target" in graph.call(SaveTarget, "tracker/save_target", path=str(notes)).message
    assert notes.read_text() == "mine"
    assert "neither" in graph.call(LoadTarget, "tracker/load_target", path=str(notes)).message
    assert is_on(rig.show(render(START)).targets[0], START)

    x, y, width, height = map(round, START)
    cv2.imwrite(str(picture), render(START)[y : y + height, x : x + width])
    for target_id, path in enumerate((saved, picture), 2):
        assert graph.call(LoadTarget, "tracker/load_target", path=str(path)).id == target_id
        result = rig.show(render())
        assert (result.primary_id, [target.state for target in result.targets]) == (target_id, [TargetBox.LOST])
        assert is_found(rig, MOVED)


def test_target_file_holds_the_primary_and_goes_with_it(graph, tmp_path):
    file = tmp_path / "state" / "target"
    rig = Rig(graph, ON_START | {"target_file": str(file)})
    rig.show(render(START))
    graph.wait_until(file.exists, "the file")
    assert len(read_target(file).pictures) == 1
    assert not rig.set("target_file", "other").successful
    rig.remove()
    graph.wait_until(lambda: not file.exists(), "the file to go")


def test_a_target_file_that_holds_something_else_stops_the_node_and_stays(graph, tmp_path):
    (tmp_path / "notes").write_text("mine")
    node = graph.start("tracker_node", ON_START | {"target_file": str(tmp_path / "notes")})
    assert node.wait(60) != 0
    assert "notes: it is not a saved target" in node.log
    assert (tmp_path / "notes").read_text() == "mine"
