"""NanoTrack's weights: finding, checking, sharing and running them."""

import subprocess
import sys

import numpy as np
import pytest

from support.toy_network import write_toy_weights
from visual_tracker.appearance.network import weights
from visual_tracker.appearance.network.nanotrack import NanoTrack
from visual_tracker.appearance.network.onnx_shapes import without_shapes
from visual_tracker.appearance.network.weights import load_weights
from visual_tracker.trackers import create_tracker
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.patches import grey

SQUARE = Box(100, 80, 64, 64)
"""A pixel of the image is then a pixel of the network's window."""


def picture(x, y, side=64):
    image = np.full((240, 320, 3), 20, np.uint8)
    image[y : y + side, x : x + side] = (40, 220, 250)
    return image


def spot(x, y):
    """Of two cells, around this middle."""
    return picture(round(x) - 16, round(y) - 16, 32)


@pytest.fixture
def files(tmp_path):
    return write_toy_weights(tmp_path)


@pytest.fixture(params=["fusion", "onnx_nano"])
def create(request, tmp_path):
    return lambda folder=tmp_path: create_tracker(request.param, model_dir=str(folder))


@pytest.mark.parametrize("convert", [np.copy, grey])
@pytest.mark.parametrize(("wide", "step"), [(True, (48, -32)), (False, (-16, 32))])
def test_the_best_cells_box_is_given_in_the_images_pixels(files, tmp_path, convert, wide, step):
    network = NanoTrack(load_weights(str(tmp_path)), convert(picture(100, 80)), SQUARE)
    moved = SQUARE.moved(*step)
    found = network.propose(convert(spot(*moved.centre)), SQUARE, wide=wide)
    assert tuple(found.box) == pytest.approx(tuple(moved), abs=1)
    assert found.log_odds[found.best] > 0 > np.median(found.log_odds)


@pytest.mark.parametrize("version", [2, 3])
def test_the_version_is_read_from_the_weights(tmp_path, version):
    write_toy_weights(tmp_path, version)
    assert load_weights(str(tmp_path)).version == version


def test_only_the_shapes_are_taken_out_of_a_model(files):
    import onnx

    expected = onnx.load(files[1])
    assert expected.graph.value_info
    for value in (*expected.graph.input, *expected.graph.output, *expected.graph.value_info):
        value.type.tensor_type.ClearField("shape")
    assert onnx.load_from_string(without_shapes(files[1].read_bytes())) == expected


def test_sessions_are_shared_until_a_file_changes(files, tmp_path):
    first = load_weights(str(tmp_path))
    assert load_weights(f"{tmp_path}/") is first
    write_toy_weights(tmp_path, version=2)
    assert load_weights(str(tmp_path)).version == 2


def test_a_folder_is_read_as_people_save_it(files, tmp_path, create, monkeypatch):
    folder = tmp_path / "my weights [ü]"
    folder.mkdir()
    files[0].rename(folder / "NanoTrack_Backbone (1).ONNX")
    files[1].rename(folder / "head.onnx")
    for stray in ("._head.onnx", "head.onnx:Zone.Identifier", "README.md"):
        (folder / stray).write_text("stray")
    monkeypatch.setenv("HOME", str(tmp_path))
    tracker = create(f"~/{folder.name}")
    tracker.init(picture(100, 80), SQUARE)
    assert tracker.update(picture(100, 80)).found


def test_a_missing_folder_or_file_is_named(tmp_path, create):
    with pytest.raises(ValueError, match="absent: No such file or directory"):
        create(tmp_path / "absent")
    (tmp_path / "backbone.onnx").touch()
    with pytest.raises(ValueError, match=r"backbone\.onnx: Not a directory"):
        create(tmp_path / "backbone.onnx")
    with pytest.raises(ValueError, match=r"one \*head\*\.onnx .* has none"):
        create()
    (tmp_path / "old_backbone.onnx").touch()
    with pytest.raises(ValueError, match=r"has backbone\.onnx and old_backbone\.onnx"):
        create()


@pytest.mark.parametrize(("index", "part"), [(0, "backbone"), (1, "head")])
@pytest.mark.parametrize("spoil", [lambda model: model[:100], lambda _: b"", lambda _: b"<!DOCTYPE html><html>"])
def test_a_cut_file_or_a_web_page_is_named(files, create, index, part, spoil, capfd):
    files[index].write_bytes(spoil(files[index].read_bytes()))
    with pytest.raises(ValueError, match=f"the {part} file .* is not a whole ONNX model"):
        create()
    assert not capfd.readouterr().err


@pytest.mark.parametrize("index", [0, 1])
def test_another_network_is_refused(files, create, index):
    files[index].write_bytes(files[1 - index].read_bytes())
    with pytest.raises(ValueError, match="not the backbone and the head of one version"):
        create()


def test_a_huge_file_is_refused_unread(files, create):
    with files[0].open("wb") as file:
        file.truncate(weights.MAX_FILE_BYTES + 1)
    with pytest.raises(ValueError, match=r"toy_backbone\.onnx is over 50 MB"):
        create()


def test_without_onnx_runtime_the_error_says_what_to_install(tmp_path, create, monkeypatch):
    for name in ("backbone.onnx", "head.onnx"):
        (tmp_path / name).touch()
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ValueError, match="pip install onnxruntime"):
        create()


def test_onnx_runtime_is_imported_only_for_weights(tmp_path):
    program = "import sys; from visual_tracker.trackers import create_tracker; create_tracker(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True).split()
    assert "visual_tracker.trackers.fusion.tracker" in loaded
    assert "onnxruntime" not in loaded
