import itertools
import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from visual_tracker.evaluation.truth.box_files import read_boxes

BOXES = [[10, 20.5, 30, 40], [math.nan] * 4, [-3, 22, 31, 41]]
PLAIN = "10,20.5,30,40\nnan,nan,nan,nan\n-3,22,31,41\n"


def read(folder, text):
    path = folder / "truth.txt"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_boxes(path)


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "  "),
        PLAIN.replace(",", ", "),
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", ",\n"),
        "\n" + PLAIN.replace("\n", "\n\n"),
        "\ufeff" + PLAIN,
        "\ufeffX,Y,Width (px),Height (px)\n" + PLAIN,
        "Boxes of run 3, 12 May 2024\n,,,\nx,y,w,h\n" + PLAIN,
        "Caméra avant\n".encode("cp1252") + PLAIN.encode(),
        "# by the front camera\n" + PLAIN,
        "Top left camera at noon\n" + PLAIN,
        "Ground truth of the run\n" + PLAIN.replace(",", " "),
        "# x y w h\n" + PLAIN.replace(",", " ").replace("\n", "\n# 1 2 3 4\n"),
        PLAIN.replace(",", ",\t"),
        PLAIN.replace("nan", "#N/A"),
        "#,x,y,w,h,note\n1,10,20.5,30,40,far; dark\n2,,,,,\n3,-3,22,31,41,\n",
        PLAIN.replace("nan,nan,nan,nan", "0,0,0,0"),
        PLAIN.replace("nan,nan,nan,nan", "NaN"),
        PLAIN.replace("nan,nan,nan,nan", "0"),
        PLAIN.replace("nan,nan,nan,nan", "2"),
        '"w","h","note","x","y"\n"30","40","a, b","10","20.5"\n,,gone,,\n31,41,,-3,22\n',
        "xmin,ymin,xmax,ymax\n10,20.5,40,60.5\nnan,nan,nan,nan\n-3,22,28,63\n",
        "25,20.5,40,30,25,60.5,10,30\nnan,nan,nan,nan,nan,nan,nan,nan\n-3,22,31,41\n",
    ],
)
def test_files_as_people_save_them_give_the_same_boxes(tmp_path, text):
    np.testing.assert_array_equal(read(tmp_path, text).boxes, BOXES)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3,4\n\n1,2,3\n", "line 3: a row is 4 numbers"),
        ("1,2,3,4x\n1,2,3,4\n", "line 1: '4x' is not a usable number"),
        ("1,2,3,4\n1,,3,4\n", "line 2: a part of the box is missing"),
        ("1,2,-3,4\n", "line 1: a box's width and height cannot be negative"),
        ("1,2,3,inf\n", "line 1: 'inf' is not a usable number"),
        ("1,10,20,30,40\n", "line 1: a row is 4 numbers"),
        ("1,234;2;3;4\n", "line 1: the comma in '1,234' may mark decimals or thousands"),
        ("cx,cy,w,h\n1,2,3,4\n", "line 1: a header must name x, y"),
        ("x,y,w,h\n1,5,2,5,3,5,4,5\n", "line 2: the header has 4 columns and this row 8"),
        ("frame,x,y,w,h\n1,1,2,3,4\n1,5,6,7,8\n", "several boxes for frame 1"),
        ("a,b,c,d\n1,2,3,4,\n", "line 1: a header must name x, y"),
        ("# cx cy w h\n1,2,3,4\n", "line 1: a header must name x, y"),
        ("1,2,3,4\n#DIV/0!,2,3,4\n", "line 2: '#DIV/0!' is not a usable number"),
        ("x,y,w,h\n", "holds no boxes"),
        ("1,1,5,5,9,9,1,1\n1,2,50,5,9,9,1,1\n", "rows for 2 ids; keep one, or score them all with --protocol people"),
        ("10.5,20,30,40,0.9,1\n", "a row is 4 numbers"),
        ("1,1,,5,90,90,1,1\n2,1,5,5,90,90,1,1\n", "a part of row 1 of MOT's rows is missing"),
        ("m1,1,2,2,0,5\n", "line 1: a mask is"),
        (PLAIN.encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_what_is_malformed_or_ambiguous_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        "stamp,x,y,w,h\n1700000000.123456789,1,2,3,4\n",
        "timestamp,x,y,w,h\n1700000000123456789,1,2,3,4\n",
        "sec,nanosec,x,y,w,h\n1700000000,123456789,1,2,3,4\n",
        "1700000000.123456789 1 2 3 4\n",
    ],
)
def test_stamps_keep_their_nanoseconds(tmp_path, text):
    assert read(tmp_path, text).stamps_ns.tolist() == [1700000000123456789]


def test_a_stamp_finds_the_nearest_row_within_a_millisecond(tmp_path):
    table = read(tmp_path, "stamp,x,y,w,h\n2.067,1,2,3,4\n2.033,1,2,3,4\n")
    stamps = [2_000_000_000, 2_033_333_333, 2_066_666_667, 2_100_000_000]
    assert [table.row_of(frame, stamp) for frame, stamp in enumerate(stamps)] == [None, 1, 0, None]


@pytest.mark.parametrize("rest", ["", ",1", ",1,1", ",0.9,-1", ",1,3,1.0", ",1,-1,-1,-1"])
@pytest.mark.parametrize("box", [(100, 20.5, 30, 40), (40, 40, 40, 40)])
def test_mot_rows_of_any_length_are_one_track_with_frames_from_one(tmp_path, rest, box):
    table = read(tmp_path, "".join(f"{frame},7,{','.join(map(str, box))}{rest}\n" for frame in (1, 2, 4)))
    assert (table.frames.tolist(), table.boxes.tolist()) == ([0, 1, 3], [list(box)] * 3)


def test_a_polygon_that_moves_a_pixel_a_frame_is_not_taken_for_mot_rows(tmp_path):
    table = read(tmp_path, "".join(f"{x},1,{x + 30},1,{x + 30},41,{x},41\n" for x in (1, 2, 3)))
    assert table.boxes.tolist() == [[x, 1, 30, 40] for x in (1, 2, 3)]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.booleans(), min_size=20, max_size=20))
def test_a_vot_mask_counts_as_the_box_around_its_pixels(tmp_path_factory, pixels):
    runs = [0] * pixels[0] + [len(list(run)) for _, run in itertools.groupby(pixels)]
    (box,) = read(tmp_path_factory.getbasetemp(), f"m10,20,5,4,{','.join(map(str, runs))}\n").boxes
    ys, xs = np.nonzero(np.reshape(pixels, (4, 5)))
    expected = (10 + xs.min(), 20 + ys.min(), np.ptp(xs) + 1, np.ptp(ys) + 1) if any(pixels) else [math.nan] * 4
    np.testing.assert_array_equal(box, expected)


POSITION, SIZE = st.floats(-500, 8000), st.floats(1, 8000)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.lists(st.tuples(POSITION, POSITION, SIZE, SIZE), min_size=1, max_size=4),
    st.sampled_from([",", ";", "\t", " ", ", "]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.booleans(),
)
def test_written_boxes_come_back_exactly(tmp_path_factory, boxes, separator, line_end, header):
    rows = [("x", "y", "width", "height")] * header + boxes
    text = line_end.join(separator.join(map(str, row)) for row in rows)
    np.testing.assert_array_equal(read(tmp_path_factory.getbasetemp(), text).boxes, boxes)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text('0123456789,;.\t -\n"#enaxywh', max_size=40))
def test_any_text_gives_usable_boxes_or_a_message_naming_the_file(tmp_path_factory, text):
    try:
        outcome = read(tmp_path_factory.getbasetemp(), text).boxes
    except ValueError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert "truth.txt" in outcome
    else:
        assert all(np.isnan(box).all() or (np.isfinite(box).all() and min(box[2:]) > 0) for box in outcome)
