"""Boxes on disk: finding those that another tracker saved, and saving ours in the same form."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import quote

from visual_tracker.evaluation.following import Trace
from visual_tracker.evaluation.truth.datasets import TABLE_SUFFIXES
from visual_tracker.media.bags.reader import is_bag
from visual_tracker.stamps import as_seconds
from visual_tracker.trackers import State

_EXPERIMENTS = (".", "unsupervised", "longterm", "baseline")
"""The folders in which VOT's toolkit keeps a tracker's results."""


def saved_file(place: Path, sequence: str) -> Path:
    """`place` itself, or the sequence's file in that folder, as OTB's, LaSOT's, GOT-10k's and VOT's tools name it."""
    if not place.is_dir() or is_bag(place):
        return place
    stems = (
        sequence,
        ".".join(sequence.rsplit("-", 1)),
        *(f"{experiment}/{sequence}/{sequence}_001" for experiment in _EXPERIMENTS),
    )
    for path in (place / f"{stem}{suffix}" for stem in stems for suffix in TABLE_SUFFIXES):
        if path.is_file():
            return path
    raise ValueError(f"{place} has no {sequence}.txt or {sequence}.csv")


def path_for(folder: Path, label: str, sequence: str) -> Path:
    return folder / quote(label, safe=":=") / f"{sequence}.csv"


def write_trace(path: Path, trace: Trace) -> None:
    rows = (
        f"{row['frame']},{as_seconds(int(row['stamp_ns']))},{','.join(map(str, row['box'].tolist()))},"
        f"{State(row['state']).name},{row['confidence']}\n"
        for row in trace.records
    )
    path.write_text("frame,stamp,x,y,width,height,state,confidence\n" + "".join(rows), "utf-8")
