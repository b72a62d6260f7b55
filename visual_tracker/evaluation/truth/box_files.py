"""Reads boxes from text and CSV files: ground truth, or what another tracker saved.

A row is `x y width height`, a polygon's corners, a VOT mask or MOTChallenge's. A header may name the columns instead,
and can then add a frame number or a stamp, a state and a confidence.
"""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from visual_tracker.evaluation.truth import mot
from visual_tracker.evaluation.truth.box_table import ABSENT, BoxTable, enclosing_box
from visual_tracker.evaluation.truth.cells import (
    COMMENT,
    blaming,
    cells_of,
    is_data,
    read_text,
    separator_of,
    to_decimal,
    to_number,
    to_whole,
    without_margins,
)
from visual_tracker.stamps import SECOND
from visual_tracker.trackers import State
from visual_tracker.vision.boxes import Box

_LEAST_NANOSECOND_STAMP = 10**11  # As seconds, this would be past the year 5000.
_SPELLINGS = {
    "x": "x left xmin x1 topleftx",
    "y": "y top ymin y1 toplefty",
    "width": "width w",
    "height": "height h",
    "right": "right xmax x2",
    "bottom": "bottom ymax y2",
    "frame": "frame frameindex framenumber frameno",
    "stamp": "stamp timestamp time t headerstamp",
    "stamp_ns": "stampns timestampns timens",
    "sec": "sec secs",
    "nanosec": "nanosec nsec nsecs",
    "state": "state",
    "confidence": "confidence",
}
_COLUMNS = {spelling: column for column, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_SIZE_COLUMNS = (("width", "height"), ("right", "bottom"))
_KINDS_OF_ROW = (
    "a row is 4 numbers (x, y, width, height), 8 (corners), a VOT mask, or MOT's frame,id,x,y,width,height,... by "
    "frame; other columns need a header such as 'frame,x,y,width,height' or 'stamp,x,y,width,height'"
)


def read_boxes(path: Path, prefer_stamps: bool = False) -> BoxTable:
    """Rows with both a frame number and a stamp go by one of them. ValueError names a malformed or ambiguous line."""
    rows = list(_rows(path))
    if not rows:
        raise ValueError(f"{path} holds no boxes")
    numbers = [row.pop("numbers", []) for row in rows]
    lengths = set(map(len, numbers))
    if len(lengths) == 1 and mot.are_rows(np.array(numbers)):
        return mot.single_track(path, np.array(numbers))
    if lengths & set(mot.ROW_LENGTHS) - {8}:
        raise ValueError(f"{path}: {_KINDS_OF_ROW}")
    columns: dict[str, Any] = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    if "frames" in columns and "stamps_ns" in columns:
        if prefer_stamps and len(set(columns["stamps_ns"])) == len(rows):
            del columns["frames"]
        else:
            columns["frame_stamps_ns"] = columns.pop("stamps_ns")
    boxes = np.column_stack([columns.pop(name) for name in ("x", "y", "width", "height")]).astype(float)
    return BoxTable(str(path), boxes, **columns)


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    header: list[str] | None = None
    header_separator = ""
    first_columns = None
    title = (0, "")
    for number, line in enumerate(read_text(path).split("\n"), 1):
        with blaming(path, number, line):
            separator = header_separator if header and header_separator in line else separator_of(line)
            cells, is_comment = cells_of(line, separator), COMMENT.match(line)
            if not any(cells) or (is_comment and (header or first_columns)):
                continue
            if not (header or first_columns) and (is_comment or not (is_data(cells) or _is_vot_code(cells))):
                cells = cells_of(line.lstrip("# "), separator) if is_comment else cells
                header, header_separator = _header(cells), separator
                title = (number, line) if _may_name_columns(cells) else title
                continue
            if not (header or first_columns) and _heads(title[1], separator, cells):
                break
            row = _named_row(header, cells) if header else _plain_row(cells)
            first_columns = first_columns or row.keys()
            if row.keys() != first_columns:
                raise ValueError("its columns differ from those of the rows above")
        yield row
    else:
        return
    with blaming(path, *title):
        raise ValueError("a header must name x, y (the top left corner), width and height")


def _header(cells: list[str]) -> list[str] | None:
    """The column that each cell names, if together they make a box."""
    columns = [_COLUMNS.get(_spelling(cell), "") for cell in cells]
    named = list(filter(None, columns))
    if _names_corners(cells) or not any({"x", "y", *size} <= set(named) for size in _SIZE_COLUMNS):
        return None
    if len(set(named)) < len(named):
        raise ValueError("the header names a column twice")
    return columns


def _may_name_columns(cells: list[str]) -> bool:
    return sum(_spelling(cell)[:1].isalpha() for cell in cells) >= 4 and not _names_corners(cells)


def _heads(title: str, separator: str, row: list[str]) -> bool:
    """Whether a line that passed for a title is rather a header with names that we do not know."""
    names = [name for name in map(_spelling, cells_of(title, separator_of(title))) if name]
    is_alike = separator_of(title) == separator or sum(name in _COLUMNS for name in names) >= 2
    return is_alike and len(names) == sum(map(bool, row))


def _names_corners(cells: list[str]) -> bool:
    """A polygon's corners are read by position."""
    return "x3" in map(_spelling, cells)


def _spelling(cell: str) -> str:
    return re.sub(r"[(\[](px|pixels?|s)[)\]]|[\W_]", "", cell.lower())


def _named_row(header: list[str], cells: list[str]) -> dict[str, float]:
    if any(cells[len(header) :]) or any(header[len(cells) :]):
        raise ValueError(f"the header has {len(header)} columns and this row {len(cells)}")
    texts = {name: cell for name, cell in zip(header, cells, strict=False) if name}
    x, y = to_number(texts["x"]), to_number(texts["y"])
    if "width" in texts and "height" in texts:
        row = _box(x, y, to_number(texts["width"]), to_number(texts["height"]))
    else:
        row = _box(x, y, to_number(texts["right"]) - x, to_number(texts["bottom"]) - y)
    if "frame" in texts:
        row["frames"] = to_whole(texts["frame"])
    if "stamp_ns" in texts:
        row["stamps_ns"] = to_whole(texts["stamp_ns"])
    elif "sec" in texts and "nanosec" in texts:
        row["stamps_ns"] = to_whole(texts["sec"]) * SECOND + to_whole(texts["nanosec"])
    elif "stamp" in texts or "sec" in texts:
        row["stamps_ns"] = _stamp_ns(texts.get("stamp", texts.get("sec", "")))
    if "state" in texts:
        row["states"] = _state(texts["state"])
    if "confidence" in texts:
        row["confidences"] = to_number(texts["confidence"])
    return row


def _plain_row(cells: list[str]) -> dict[str, Any]:
    """With its `numbers`, since only all rows together tell MOT's from polygons."""
    cells = without_margins(cells)
    if cells[0].startswith("m"):
        return _box(*_mask_box([to_whole(cell) for cell in (cells[0][1:], *cells[1:])])) | {"numbers": []}
    numbers = [to_number(cell) for cell in cells]
    if len(numbers) == 4:
        row = _box(*numbers)
    elif len(numbers) == 8:
        row = _box(*enclosing_box(numbers[::2], numbers[1::2]))
    elif len(numbers) == 5 and (numbers[0] > 10**8 or "." in cells[0]):
        row = _box(*numbers[1:]) | {"stamps_ns": _stamp_ns(cells[0])}
    elif len(numbers) in mot.ROW_LENGTHS or _is_vot_code(cells) or (len(numbers) == 1 and math.isnan(numbers[0])):
        row = _box(*ABSENT)
    else:
        raise ValueError(_KINDS_OF_ROW)
    return row | {"numbers": numbers}


def _is_vot_code(cells: list[str]) -> bool:
    """In place of a box, VOT's results say that the tracker gave none, was started, or failed."""
    return list(filter(None, cells)) in (["0"], ["1"], ["2"])


def _mask_box(numbers: list[int]) -> Box:
    """VOT's mask is a rectangle, and then the lengths of its runs of background and of target in turn."""
    if len(numbers) < 4 or sum(numbers[4:]) > min(numbers[2] * numbers[3], 2**62):
        raise ValueError("a mask is m, then x, y, width and height, then runs that fit in it")
    x, y, width, _, *runs = numbers
    ends = list(itertools.accumulate(runs))
    xs, ys = [], []
    for start, end in zip(ends[::2], ends[1::2], strict=False):
        if start < end:
            (top, left), (bottom, right) = divmod(start, width), divmod(end - 1, width)
            xs += [x + left, x + right + 1] if top == bottom else [x, x + width]
            ys += [y + top, y + bottom + 1]
    return enclosing_box(xs, ys) if xs else ABSENT


def _box(*numbers: float) -> dict[str, float]:
    x, y, width, height = numbers
    unknown = sum(map(math.isnan, numbers))
    if unknown == 4 or (not unknown and (width == 0 or height == 0 or numbers == (-1, -1, -1, -1))):
        x, y, width, height = ABSENT
    elif unknown:
        raise ValueError("a part of the box is missing")
    elif width < 0 or height < 0:
        raise ValueError("a box's width and height cannot be negative")
    return {"x": x, "y": y, "width": width, "height": height}


def _stamp_ns(text: str) -> int:
    stamp = to_decimal(text)
    return int(stamp if stamp >= _LEAST_NANOSECOND_STAMP else stamp * SECOND)


def _state(text: str) -> int:
    for state in State:
        if text.upper() in (state.name, str(state.value)):
            return state.value
    raise ValueError(f"a state is one of {', '.join(state.name for state in State)}")
