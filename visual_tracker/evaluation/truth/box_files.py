"""Reads boxes from text and CSV files: ground truth, or what another tracker saved.

A row is `x y width height` or a polygon's corners. A header may name the columns instead, and can then add a frame
number or a stamp, a state and a confidence.
"""

from __future__ import annotations

import contextlib
import csv
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import numpy as np

from visual_tracker.evaluation.truth.box_table import ABSENT, BoxTable, enclosing_box
from visual_tracker.stamps import SECOND
from visual_tracker.trackers import State
from visual_tracker.vision.arrays import Array

MAX_FILE_BYTES = 200_000_000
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
_BLANKS = {"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none"}
_SIZE_COLUMNS = (("width", "height"), ("right", "bottom"))
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?]|[,;\t])")  # Not a spreadsheet's #DIV/0!, or a column called #.
_SAMPLE_HEADER = "a header such as 'frame,x,y,width,height' or 'stamp,x,y,width,height'"


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"{path} is larger than {MAX_FILE_BYTES // 10**6} MB, too large for annotations")
    text = path.read_text("utf-8-sig", errors="replace")
    if "\0" in text:
        raise ValueError(f"{path} is not UTF-8 text; save it as UTF-8")
    return text


def read_boxes(path: Path, prefer_stamps: bool = False) -> BoxTable:
    """Rows with both a frame number and a stamp go by one of them. ValueError names a malformed or ambiguous line."""
    rows = list(_rows(path))
    if not rows:
        raise ValueError(f"{path} holds no boxes")
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    if "frames" in columns and "stamps_ns" in columns:
        del columns["frames" if prefer_stamps and len(set(columns["stamps_ns"])) == len(rows) else "stamps_ns"]
    boxes = np.column_stack([columns.pop(name) for name in ("x", "y", "width", "height")])
    return BoxTable(str(path), boxes, **columns)


def read_numbers(path: Path) -> Array:
    """A file's rows of numbers, which must be equally long. Titles, headers and comments are passed over."""
    rows: list[list[float]] = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        with _blaming(path, number, line):
            cells = _cells(line, _separator(line))
            if any(cells) and not _COMMENT.match(line) and (rows or _is_data(cells)):
                rows.append([_number(cell) for cell in _without_margins(cells)])
                if len(rows[-1]) != len(rows[0]) or math.isnan(sum(rows[-1])):
                    raise ValueError(f"it must have {len(rows[0])} numbers, like the first row")
    if not rows:
        raise ValueError(f"{path} holds no boxes")
    return np.array(rows)


@contextlib.contextmanager
def _blaming(path: Path, number: int, line: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}, line {number}: {error}; got {line[:80]!r}") from None


def _rows(path: Path) -> Iterator[dict[str, float]]:
    header: list[str] | None = None
    header_separator = ""
    first_columns = None
    title = (0, "")
    for number, line in enumerate(read_text(path).split("\n"), 1):
        with _blaming(path, number, line):
            separator = header_separator if header and header_separator in line else _separator(line)
            cells, is_comment = _cells(line, separator), _COMMENT.match(line)
            if not any(cells) or (is_comment and (header or first_columns)):
                continue
            if not (header or first_columns) and (is_comment or not _is_data(cells)):
                cells = _cells(line.lstrip("# "), separator) if is_comment else cells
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
    with _blaming(path, *title):
        raise ValueError("a header must name x, y (the top left corner), width and height")


def _separator(line: str) -> str:
    return "," if ",\t" in line else next((mark for mark in ";|\t," if mark in line.strip()), " ")


def _cells(line: str, separator: str) -> list[str]:
    line = " ".join(line.split()) if separator == " " else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _is_data(cells: list[str]) -> bool:
    """Most of a title's words are no numbers, whereas a row with a typing error must not pass for a title."""
    words = " ".join(cells).split()
    numbers = sum(word.lower() in _BLANKS or bool(re.fullmatch(r"[-+−]?[.,]?\d[\d.,eE+-]*", word)) for word in words)
    return (numbers >= 3 and 2 * numbers > len(words)) or cells[0].lower() == "nan"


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
    names = [name for name in map(_spelling, _cells(title, _separator(title))) if name]
    is_alike = _separator(title) == separator or sum(name in _COLUMNS for name in names) >= 2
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
    x, y = _number(texts["x"]), _number(texts["y"])
    if "width" in texts and "height" in texts:
        row = _box(x, y, _number(texts["width"]), _number(texts["height"]))
    else:
        row = _box(x, y, _number(texts["right"]) - x, _number(texts["bottom"]) - y)
    if "frame" in texts:
        row["frames"] = _whole(texts["frame"])
    if "stamp_ns" in texts:
        row["stamps_ns"] = _whole(texts["stamp_ns"])
    elif "sec" in texts and "nanosec" in texts:
        row["stamps_ns"] = _whole(texts["sec"]) * SECOND + _whole(texts["nanosec"])
    elif "stamp" in texts or "sec" in texts:
        row["stamps_ns"] = _stamp_ns(texts.get("stamp", texts.get("sec", "")))
    if "state" in texts:
        row["states"] = _state(texts["state"])
    if "confidence" in texts:
        row["confidences"] = _number(texts["confidence"])
    return row


def _without_margins(cells: list[str]) -> list[str]:
    while not cells[-1]:
        cells = cells[:-1]
    while not cells[0] and len(cells) > 4:
        cells = cells[1:]
    return cells


def _plain_row(cells: list[str]) -> dict[str, float]:
    cells = _without_margins(cells)
    numbers = [_number(cell) for cell in cells]
    if len(numbers) == 4:
        return _box(*numbers)
    if len(numbers) == 8:
        return _box(*enclosing_box(numbers[::2], numbers[1::2]))
    if len(numbers) == 1 and math.isnan(numbers[0]):
        return _box(*ABSENT)
    if len(numbers) == 5 and (numbers[0] > 10**8 or "." in cells[0]):
        return _box(*numbers[1:]) | {"stamps_ns": _stamp_ns(cells[0])}
    raise ValueError(f"a row is 4 numbers (x, y, width, height) or 8 (corners); other columns need {_SAMPLE_HEADER}")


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


def _plain_digits(text: str) -> str:
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"the comma in {text!r} may mark decimals or thousands; use a decimal point and no grouping")
    return text.replace(",", ".").replace("−", "-")


def _number(text: str) -> float:
    if text.lower() in _BLANKS:
        return math.nan
    digits = _plain_digits(text)
    try:
        number = float(digits)
    except ValueError:
        number = math.inf
    if not abs(number) < 2**63:
        raise ValueError(f"{text[:30]!r} is not a usable number")
    return number


def _exact(text: str) -> Decimal:
    """Floats would round a stamp's nanoseconds."""
    if not _number(text) >= 0:
        raise ValueError(f"a frame number or stamp must be 0 or more, not {text!r}")
    return Decimal(_plain_digits(text))


def _whole(text: str) -> int:
    number = _exact(text)
    if number % 1:
        raise ValueError(f"{text!r} is not a whole number")
    return int(number)


def _stamp_ns(text: str) -> int:
    stamp = _exact(text)
    return int(stamp if stamp >= _LEAST_NANOSECOND_STAMP else stamp * SECOND)


def _state(text: str) -> int:
    for state in State:
        if text.upper() in (state.name, str(state.value)):
            return state.value
    raise ValueError(f"a state is one of {', '.join(state.name for state in State)}")
