"""MOTChallenge's files: rows of `frame,id,x,y,width,height,...` for everyone in view, and `seqinfo.ini`.

After the box, MOT15 has `consider` and a place in the world, and later sets have `consider`, class and visibility.
"""

from __future__ import annotations

import configparser
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from visual_tracker.evaluation.truth.box_files import read_numbers, read_text
from visual_tracker.vision.arrays import Array

_PEDESTRIAN = 1
_NOT_GIVEN = -1
_MOT15_COLUMNS = 10


@dataclass(frozen=True)
class People:
    """A row for each person in each frame. Frames and pixels count from 0."""

    frames: Array
    ids: Array
    boxes: Array
    visibility: Array
    """NaN where the file does not say."""


def read_people(path: Path) -> People:
    rows = read_numbers(path)
    if not 6 <= rows.shape[1] <= _MOT15_COLUMNS or (rows[:, :2] % 1).any() or rows[:, 0].min() < 1:
        raise ValueError(f"{path} must have MOTChallenge's rows, frame,id,x,y,width,height,..., with frames from 1")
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


def stated_rate(frames: Path) -> float | None:
    """From the `seqinfo.ini` beside a video or a folder of images, if there is one."""
    path = frames.with_name("seqinfo.ini")
    if not path.is_file():
        return None
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(read_text(path))
        rate = parser.getfloat("Sequence", "frameRate")
    except (configparser.Error, ValueError):
        rate = math.nan
    if not 0.01 <= rate <= 1000:
        raise ValueError(f"{path} needs a [Sequence] section with a frameRate, such as frameRate=30")
    return rate
