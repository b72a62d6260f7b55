import shutil
import sqlite3
import tracemalloc

import numpy as np
import pytest

from support.recordings import (
    IMAGE_TOPIC,
    cut_short,
    image_messages,
    message,
    scene,
    stamp_of,
    strip_definitions,
    type_store,
    write_bag,
    write_ros1_bag,
)
from visual_tracker.media.frames import TruncatedError
from visual_tracker.media.sources.opening import open_source

pytest.importorskip("rosbags")


def split(path, storage="mcap", listed=True):
    """Twelve parts, so that the tenth sorts before the second as text."""
    path.mkdir()
    for number, entry in enumerate(image_messages()):
        part = only_file(write_bag(path.with_name(f"part{number}"), [entry], storage))
        part.rename(path / f"{path.name}_{number}{part.suffix}")
    if listed:
        names = ", ".join(f"{path.name}_{number}{part.suffix}" for number in range(12))
        (path / "metadata.yaml").write_text(f"rosbag2_bagfile_information:\n  relative_file_paths: [{names}]\n")
    return path


def only_file(bag):
    return bag if bag.is_file() else next(path for path in bag.iterdir() if path.name != "metadata.yaml")


KINDS = {
    "mcap": write_bag,
    "mcap, zstd chunks": lambda path: write_bag(path, compression="storage"),
    "mcap, zstd messages": lambda path: write_bag(path, compression="message"),
    "mcap, zstd file": lambda path: write_bag(path, compression="file"),
    "mcap, bare": lambda path: only_file(write_bag(path)),
    "mcap, png": lambda path: write_bag(path, image_messages(encoding="png")),
    "sqlite3": lambda path: write_bag(path, storage="sqlite3"),
    "sqlite3, zstd messages": lambda path: write_bag(path, storage="sqlite3", compression="message"),
    "sqlite3, zstd file": lambda path: write_bag(path, storage="sqlite3", compression="file"),
    "sqlite3, bare": lambda path: only_file(write_bag(path, storage="sqlite3")),
    "sqlite3, bare zstd": lambda path: only_file(write_bag(path, storage="sqlite3", compression="file")),
    "sqlite3, Humble": lambda path: strip_definitions(write_bag(path, storage="sqlite3")),
    "ROS 1": lambda path: write_ros1_bag(path.with_suffix(".bag")),
    "ROS 1, png": lambda path: write_ros1_bag(path.with_suffix(".bag"), encoding="png"),
    "ROS 1, lz4": lambda path: write_ros1_bag(path.with_suffix(".bag"), "lz4"),
    "ROS 1, bz2": lambda path: write_ros1_bag(path.with_suffix(".bag"), "bz2"),
}
SPLIT_KINDS = {
    "split mcap": split,
    "split sqlite3": lambda path: split(path, "sqlite3"),
    "split, no metadata": lambda path: split(path, listed=False),
}


def frames_before(error, match, bag):
    frames = []
    with pytest.raises(error, match=match), open_source(bag) as source:
        frames.extend(source)
    return frames


@pytest.mark.parametrize("kind", KINDS | SPLIT_KINDS)
def test_every_kind_of_bag_gives_the_frames_and_their_header_stamps(tmp_path, kind):
    with open_source((KINDS | SPLIT_KINDS)[kind](tmp_path / "run")) as source:
        frames = list(source)
        assert (source.frame_count, round(source.rate)) == (12, 30)
    np.testing.assert_array_equal([frame.image for frame in frames], scene()[0])
    assert [(frame.stamp_ns, frame.frame_id) for frame in frames] == [
        (stamp_of(n), "camera_optical") for n in range(12)
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_a_bag_that_was_cut_gives_the_frames_so_far_and_says_so(tmp_path, kind):
    bag = KINDS[kind](tmp_path / "run")
    cut_short(only_file(bag))
    frames = frames_before(TruncatedError, "cut short", bag)
    assert 4 <= len(frames) < 12
    np.testing.assert_array_equal([frame.image for frame in frames], scene()[0][: len(frames)])


def test_a_missing_part_is_named_after_the_rest_are_read(tmp_path):
    (split(tmp_path / "run") / "run_3.mcap").unlink()
    assert len(frames_before(TruncatedError, "run_3.mcap is missing", tmp_path / "run")) == 11


def test_messages_left_in_sqlites_log_are_not_silently_missed(tmp_path):
    database = sqlite3.connect(only_file(write_bag(tmp_path / "run", storage="sqlite3")))
    database.executescript(
        "PRAGMA journal_mode = WAL; INSERT INTO messages SELECT NULL, topic_id, timestamp + 1e9, data FROM messages"
    )
    killed = shutil.copytree(tmp_path / "run", tmp_path / "killed")
    database.close()
    assert len(frames_before(TruncatedError, "still in run.db3-wal", killed)) == 12


@pytest.mark.parametrize("name", ["run.mcap", "run.db3", "run.bag", "run.db3.zstd"])
@pytest.mark.parametrize("content", [b"", b"Some other file, of a fair length." * 9])
def test_a_file_that_is_no_bag_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert frames_before(ValueError, name.removesuffix(".zstd"), tmp_path / name) == []


@pytest.mark.parametrize("name", ["a b", "50% #2?", "überholen"])
def test_a_bag_may_have_any_name(tmp_path, name):
    with open_source(write_bag(tmp_path / "run", storage="sqlite3").rename(tmp_path / name)) as source:
        assert len(list(source)) == 12


def test_a_name_with_an_escape_in_it_does_not_open_its_neighbour(tmp_path):
    write_bag(tmp_path / "run", image_messages()[:2], "sqlite3").rename(tmp_path / "a b")
    with open_source(write_bag(tmp_path / "run", storage="sqlite3").rename(tmp_path / "a%20b")) as source:
        assert len(list(source)) == 12


@pytest.mark.parametrize(("profile", "ros"), [("ros2", 2), ("", 2), ("ros1", 1), ("ros2", 1)])
def test_an_mcap_may_name_its_types_as_ros_1_does_and_hold_its_bytes(tmp_path, profile, ros):
    store, kind = type_store(ros1=ros == 1), "sensor_msgs/msg/Image"
    with (tmp_path / "run.mcap").open("wb") as file:
        writer = pytest.importorskip("mcap.writer").Writer(file)
        writer.start(profile)
        definition = store.generate_msgdef(kind, ros_version=ros)[0].encode()
        schema = writer.register_schema("sensor_msgs/Image", f"ros{ros}msg", definition)
        channel = writer.register_channel(IMAGE_TOPIC, "ros1" if ros == 1 else "cdr", schema)
        for number, (_, image) in enumerate(image_messages(ros1=ros == 1)):
            content = (store.serialize_ros1 if ros == 1 else store.serialize_cdr)(image, kind)
            writer.add_message(channel, stamp_of(number), bytes(content), stamp_of(number))
        writer.finish()
    with open_source(tmp_path / "run.mcap") as source:
        np.testing.assert_array_equal([frame.image for frame in source], scene()[0])


def test_several_image_topics_are_listed_and_one_can_be_chosen(tmp_path):
    bag = write_bag(tmp_path / "run", image_messages() + image_messages(topic="/rear/compressed", encoding="jpeg")[:3])
    frames_before(ValueError, f"choose with --topic from: {IMAGE_TOPIC}, /rear/compressed", bag)
    with open_source(bag, "rear/compressed") as source:
        assert len(list(source)) == 3
    with pytest.raises(ValueError, match="no Image or CompressedImage messages on /left"):
        open_source(bag, "/left")


def test_a_bag_without_images_lists_what_it_has(tmp_path):
    bag = write_bag(tmp_path / "run", [("/chatter", message("std_msgs/msg/String", "hello"))])
    frames_before(ValueError, "its topics: /chatter", bag)


def test_a_malformed_frame_is_skipped_and_keeps_its_number(tmp_path):
    entries, warnings = image_messages()[:4], []
    entries[2][1].step = 5
    with open_source(write_bag(tmp_path / "run", entries), warn=warnings.append) as source:
        assert [frame.index for frame in source] == [0, 1, 3]
    assert "frame 2" in warnings[0]
    assert "step" in warnings[0]


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_bag_is_streamed(tmp_path, storage):
    bag = write_bag(tmp_path / "run", image_messages(scene()[0] * 20), storage)
    tracemalloc.start()
    with open_source(bag) as source:
        assert sum(1 for _ in source) == 240
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < only_file(bag).stat().st_size / 5


def test_a_rosbags_that_is_too_old_is_named(tmp_path, monkeypatch):
    bag = write_bag(tmp_path / "run")
    monkeypatch.setattr("importlib.metadata.version", lambda _: "0.9.23")
    frames_before(ValueError, r"rosbags 0.11.7 or later \(found 0.9.23\).*python3-rosbags-pip", bag)


@pytest.mark.parametrize("kind", [*KINDS, *SPLIT_KINDS])
def test_reading_can_start_at_any_frame(tmp_path, kind):
    with open_source((KINDS | SPLIT_KINDS)[kind](tmp_path / "run")) as source:
        for start in (7, 1, 11, 12):
            found = [(frame.index, frame.stamp_ns) for frame in source.frames_from(start)]
            assert found == [(index, stamp_of(index)) for index in range(start, 12)]


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_start_among_frames_that_were_recorded_at_one_time_is_exact(tmp_path, storage):
    with open_source(write_bag(tmp_path / "run", storage=storage, together=5)) as source:
        assert [next(source.frames_from(start)).stamp_ns for start in range(12)] == list(map(stamp_of, range(12)))


def test_a_bag_with_no_index_can_start_later_too(tmp_path):
    cut_short(only_file(write_bag(tmp_path / "run")))
    with open_source(tmp_path / "run") as source:
        assert next(source.frames_from(3)).stamp_ns == stamp_of(3)
