import numpy as np
import pytest

from support.recordings import cut_short, scene, write_folder, write_stream, write_video
from visual_tracker.media.sources.opening import open_source
from visual_tracker.media.sources.reel import Reel


def long_video(path):
    return write_video(path, [np.roll(scene()[0][0], 3 * shift, 1) for shift in range(70)])


@pytest.mark.parametrize("name", ["run", "run.mp4", "run.mkv", "run.avi", "run.ts", "run.mpg"])
def test_frames_in_any_order_are_those_of_reading_straight_through(tmp_path, name):
    write = write_folder if name == "run" else write_stream if name in ("run.ts", "run.mpg") else long_video
    frames = list(open_source(write(tmp_path / name)))
    source = open_source(tmp_path / name)
    reel, order = Reel(source), np.random.default_rng(0).permutation(len(frames))[:15].tolist()
    found = [*map(reel.frame, [*order, *reversed(range(len(frames)))]), *map(next, map(source.frames_from, order))]
    for frame, index in zip(found, [*order, *reversed(range(len(frames))), *order], strict=True):
        assert (frame.index, frame.stamp_ns) == (index, frames[index].stamp_ns)
        np.testing.assert_array_equal(frame.image, frames[index].image)
    assert (reel.frame(1000), reel.length) == (None, len(frames))


def test_an_unreadable_frame_is_none_and_its_neighbours_keep_their_numbers(tmp_path):
    (write_folder(tmp_path / "run") / "4.png").write_text("damaged")
    reel = Reel(open_source(tmp_path / "run", warn=lambda _: None))
    assert [frame and frame.index for frame in map(reel.frame, (3, 4, 3, 2))] == [None, 4, None, 2]


def test_a_video_that_is_longer_than_it_says_can_be_read_to_its_end(tmp_path):
    source = open_source(long_video(tmp_path / "run.avi"))
    source.frame_count = 10
    reel = Reel(source)
    assert (reel.frame(9).index, reel.length, reel.frame(69).index) == (9, 70, 69)


def test_a_cut_video_ends_at_its_last_frame(tmp_path):
    cut_short(long_video(tmp_path / "run.avi"))
    reel = Reel(open_source(tmp_path / "run.avi"))
    assert reel.frame(69) is None
    assert 30 < reel.frame(reel.length - 1).index < 50
