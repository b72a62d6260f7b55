"""Lines of text as cells and numbers, in the forms that people and spreadsheets save."""

from __future__ import annotations

import contextlib
import csv
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import numpy as np

from visual_tracker.vision.arrays import Array

MAX_FILE_BYTES = 200_000_000
_BLANKS = {"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none"}
COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?]|[,;\t])")  # Not a spreadsheet's #DIV/0!, or a column called #.


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"{path} is larger than {MAX_FILE_BYTES // 10**6} MB, too large for annotations")
    text = path.read_text("utf-8-sig", errors="replace")
    if "\0" in text:
        raise ValueError(f"{path} is not UTF-8 text; save it as UTF-8")
    return text


def read_numbers(path: Path, allow_nan: bool = False) -> Array:
    """A file's rows of numbers, which must be equally long. Titles, headers and comments are passed over."""
    rows: list[list[float]] = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        with blaming(path, number, line):
            cells = cells_of(line, separator_of(line))
            if any(cells) and not COMMENT.match(line) and (rows or is_data(cells)):
                rows.append([to_number(cell) for cell in without_margins(cells)])
                if len(rows[-1]) != len(rows[0]) or (math.isnan(sum(rows[-1])) and not allow_nan):
                    raise ValueError(f"it must have {len(rows[0])} numbers, like the first row")
    if not rows:
        raise ValueError(f"{path} holds no boxes")
    return np.array(rows)


@contextlib.contextmanager
def blaming(path: Path, number: int, line: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}, line {number}: {error}; got {line[:80]!r}") from None


def separator_of(line: str) -> str:
    return "," if ",\t" in line else next((mark for mark in ";|\t," if mark in line.strip()), " ")


def cells_of(line: str, separator: str) -> list[str]:
    line = " ".join(line.split()) if separator == " " else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def is_data(cells: list[str]) -> bool:
    """Most of a title's words are no numbers, whereas a row with a typing error must not pass for a title."""
    words = " ".join(cells).split()
    numbers = sum(word.lower() in _BLANKS or bool(re.fullmatch(r"[-+−]?[.,]?\d[\d.,eE+-]*", word)) for word in words)
    return (numbers >= 3 and 2 * numbers > len(words)) or cells[0].lower() == "nan"


def without_margins(cells: list[str]) -> list[str]:
    while not cells[-1]:
        cells = cells[:-1]
    while not cells[0] and len(cells) > 4:
        cells = cells[1:]
    return cells


def to_number(text: str) -> float:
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


def to_decimal(text: str) -> Decimal:
    """Floats would round a stamp's nanoseconds."""
    if not to_number(text) >= 0:
        raise ValueError(f"a frame number, stamp or count must be 0 or more, not {text!r}")
    return Decimal(_plain_digits(text))


def to_whole(text: str) -> int:
    number = to_decimal(text)
    if number % 1:
        raise ValueError(f"{text!r} is not a whole number")
    return int(number)


def _plain_digits(text: str) -> str:
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"the comma in {text!r} may mark decimals or thousands; use a decimal point and no grouping")
    return text.replace(",", ".").replace("−", "-")
