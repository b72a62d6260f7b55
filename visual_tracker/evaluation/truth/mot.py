"""MOTChallenge's files: rows of `frame,id,x,y,width,height,...` for everyone in view, and `seqinfo.ini`.

After the box, MOT15 has `consider` and a place in the world, and later sets have `consider`, class and visibility.
"""

from __future__ import annotations

import configparser
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from visual_tracker.evaluation.truth.box_table import BoxTable
from visual_tracker.evaluation.truth.cells import read_numbers, read_text
from visual_tracker.vision.arrays import Array

ROW_LENGTHS = range(6, 11)
_PEDESTRIAN = 1
_NOT_GIVEN = -1
_MOT15_COLUMNS = 10
_LARGEST_SCORE = 100


@dataclass(frozen=True)
class People:
    """A row for each person in each frame. Frames and pixels count from 0."""

    frames: Array
    ids: Array
    boxes: Array
    visibility: Array
    """NaN where the file does not say."""


def read_people(path: Path) -> People:
    rows = _read_rows(path)
    extra = np.full((len(rows), 3), float(_NOT_GIVEN))
    given = rows[:, 6:7] if rows.shape[1] == _MOT15_COLUMNS else rows[:, 6:]
    extra[:, : given.shape[1]] = given
    consider, kind, visibility = extra.T
    counted = (consider != 0) & np.isin(kind, (_PEDESTRIAN, _NOT_GIVEN)) & (rows[:, 4:6] > 0).all(1)
    rows, visibility = rows[counted], visibility[counted]
    keys, uses = np.unique(rows[:, :2].astype(int), axis=0, return_counts=True)
    for frame, person in keys[uses > 1]:
        raise ValueError(f"{path} has several boxes for id {person} in frame {frame}")
    return People(
        rows[:, 0].astype(int) - 1,
        rows[:, 1].astype(int),
        rows[:, 2:6] - (1, 1, 0, 0),
        np.where(visibility < 0, np.nan, visibility),
    )


def read_detections(path: Path) -> tuple[Array, Array]:
    """Each row's frame, from 0, and its x, y, width, height and score. A detector may have found nothing."""
    rows = _read_rows(path, allow_nan=True) if read_text(path).strip() else np.empty((0, 7))
    scores = rows[:, 6] if rows.shape[1] > 6 else np.ones(len(rows))
    return rows[:, 0].astype(int) - 1, np.column_stack([rows[:, 2:6] - (1, 1, 0, 0), scores])


def are_rows(rows: Array) -> bool:
    """Whether rows of numbers are MOT's, in order of frames or of ids. Eight numbers may be a polygon instead."""
    rows = rows[~np.isnan(rows).any(1)]
    if not _are_keyed(rows):
        return False
    frames, ids = np.diff(rows[:, :2], axis=0).T
    is_sorted = (frames >= 0).all() or ((ids > 0) | ((ids == 0) & (frames > 0))).all()
    if rows.shape[1] != 8 or not is_sorted:
        return bool(is_sorted)
    # A score and a class, as a last corner, lie at the image's top left, and the other corners do not match it.
    corners = rows.reshape(-1, 4, 2)
    misfits = [np.abs(np.dot(signs, corners)).max(1) for signs in ((1, -1, 1, -1), (1, -1, -1, 1))]
    is_skewed = np.min(misfits, axis=0) > 0.1 * np.ptp(corners, axis=1).min(1)
    is_skewed |= (frames > 0).all() and len(rows) > 2 and not np.ptp(rows[:, 6:], axis=0).any()  # One corner stays.
    return bool((rows[:, 6:] <= _LARGEST_SCORE).all() and not (rows[:, 7] % 1).any() and is_skewed.mean() > 0.5)


def single_track(path: Path, rows: Array) -> BoxTable:
    """The pixels are taken as they stand, as in every other file for one target: CVAT's export counts them from 0."""
    unknown = np.isnan(rows[:, :6])
    for row in np.flatnonzero(unknown[:, :2].any(1) | (unknown[:, 2:].sum(1) % 4 > 0)):
        raise ValueError(f"{path}: a part of row {row + 1} of MOT's rows is missing")
    ids = np.unique(rows[:, 1])
    if len(ids) > 1:
        raise ValueError(
            f"{path} has MOT's rows for {len(ids)} ids; keep one, or score them all with --protocol people"
        )
    frames = rows[:, 0].astype(int) - (rows[:, 0].min() > 0)
    boxes = np.where((rows[:, 4:6] > 0).all(1, keepdims=True), rows[:, 2:6], np.nan)
    scores = rows[:, 6] if rows.shape[1] > 6 else np.full(len(rows), np.nan)
    confidences = np.where((scores >= 0) & (scores <= 1), scores, np.nan)
    return BoxTable(
        str(path), boxes, frames, confidences=confidences, unknown=scores == 0, absent_without_row=range(2**62)
    )


def _read_rows(path: Path, allow_nan: bool = False) -> Array:
    rows = read_numbers(path, allow_nan)
    if not _are_keyed(rows) or rows[:, 0].min() < 1:
        raise ValueError(f"{path} must have MOTChallenge's rows, frame,id,x,y,width,height,..., with frames from 1")
    return rows


def _are_keyed(rows: Array) -> bool:
    if rows.shape[1] not in ROW_LENGTHS or not len(rows):
        return False
    return not (rows[:, :2] % 1).any() and rows[:, 0].min() >= 0


def stated_rate(frames: Path) -> float | None:
    """From the `seqinfo.ini` beside a video or a folder of images, if there is one."""
    path = frames.with_name("seqinfo.ini")
    if not path.is_file():
        return None
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(read_text(path))
        rate = float(parser.get("Sequence", "frameRate").strip('"'))
    except (configparser.Error, ValueError):
        rate = math.nan
    if not 0.01 <= rate <= 1000:
        raise ValueError(f"{path} needs a [Sequence] section with a frameRate, such as frameRate=30")
    return rate
