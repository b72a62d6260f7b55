"""A summary as tables of text, for the terminal and the report alike."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from rich import box
from rich.console import Console
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

_BENCHMARK = {
    "auc": "Success",
    "precision": "Precision",
    "normalised_precision": "Normalised precision",
    "mean_overlap": "Mean overlap",
    "long_term_precision": "Long-term precision",
    "long_term_recall": "Long-term recall",
    "f_score": "F-score",
}
_HONESTY = {
    "admitted": "Hidden frames admitted",
    "occlusion_named": "Occlusion named",
    "lighting_named": "Lighting named",
    "false_alarms": "False alarms",
    "took_decoy": "Took the decoy",
}
_TRAPS = {
    "cover_admitted": "Slow cover admitted",
    "roomy_held": "Roomy box: held",
    "roomy_astray": "Roomy box: astray",
    "absence_astray": "Absence: astray",
    "absence_found": "Absence: found",
}
_PEOPLE = {"held": ".3f", "wrong": ".1%", "astray": ".1%"}


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    """What the cells are, where the header does not say."""


def tables(summary: dict[str, Any]) -> list[Table]:
    trackers = summary["trackers"]
    if not trackers:
        return []
    made = {"disturbance": _disturbance_tables, "people": _people_tables}.get(summary["protocol"], _accuracy_tables)
    return [_ranking_table(trackers), *(table for table in made(trackers) if table.rows)]


def timing_tables(summary: dict[str, Any], baselines: Sequence[str]) -> Iterator[Table]:
    """A table for each case, and one for all together. Speed is a baseline's mean time over the tracker's."""
    trackers = summary["trackers"]
    cases = {
        case: {label: entry["cases"][case] for label, entry in trackers.items()}
        for case in next(iter(trackers.values()))["cases"]
    }
    header = ["Tracker", "Init", "Tracking mean", "99th", "On target", "Lost mean", "99th", "Says LOST"]
    for case, entries in (cases | {"All, with the slowest init": trackers} if len(cases) > 1 else cases).items():
        rows = [
            [
                label,
                formatted(entry["init_ms"], ".1f"),
                *(
                    formatted(entry[phase][name], style)
                    for phase in ("tracking", "lost")
                    for name, style in (("mean_ms", ".2f"), ("p99_ms", ".2f"), ("right", ".0%"))
                ),
                *(f"{entries[baseline]['mean_ms'] / entry['mean_ms']:.2f}×" for baseline in baselines),
            ]
            for label, entry in entries.items()
        ]
        speeds = [f"Speed against {baseline.removeprefix('opencv_')}" for baseline in baselines]
        yield Table(f"{case} (milliseconds)", header + speeds, rows)


def print_tables(shown: Iterable[Table]) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = 1000  # A file or a pipe has no edge to fold at.
    for table in shown:
        columns = [
            Column(Text(name), justify="right" if place else "left", overflow="fold")
            for place, name in enumerate(table.header)
        ]
        drawn = RichTable(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for row in table.rows:
            drawn.add_row(*map(Text, row))
        console.print(Text(table.title, "bold"), drawn)


def formatted(value: float, style: str = ".3f") -> str:
    return "-" if math.isnan(value) else format(value, style)


def _ranking_table(trackers: dict[str, Any]) -> Table:
    held = "passed" if "passed" in next(iter(trackers.values())) else "held"
    rows = [
        [
            label,
            formatted(entry["score"], ".2f"),
            "-" if math.isnan(entry["score_interval"][0]) else "{:.2f} to {:.2f}".format(*entry["score_interval"]),
            *(formatted(entry[name], ".1%") for name in (held, "wrong")),
            formatted(entry["update_ms"], ".2f"),
        ]
        for label, entry in trackers.items()
    ]
    return Table("Ranking", ["Tracker", "Score", "95% interval", held.title(), "Wrong", "CPU ms a frame"], rows)


def _accuracy_tables(trackers: dict[str, Any]) -> Iterator[Table]:
    rows = [[label, *(formatted(entry[name]) for name in _BENCHMARK)] for label, entry in trackers.items()]
    yield Table("The benchmarks' figures", ["Tracker", *_BENCHMARK.values()], rows)
    for by in ("sequence", "attribute"):
        yield Table(f"Success by {by}", [by.title(), *trackers], _breakdown(trackers, f"{by}s", "auc", ".3f"))
    yield _calibration_table(trackers)


def _people_tables(trackers: dict[str, Any]) -> Iterator[Table]:
    def cells(figures: dict[str, Any]) -> list[str]:
        return [formatted(figures[name], style) for name, style in _PEOPLE.items()]

    header = [name.title() for name in _PEOPLE]
    rows = [[label, str(entry["trials"]), *cells(entry)] for label, entry in trackers.items()]
    yield Table("People", ["Tracker", "Trials", *header], rows)
    for by in ("direction", "sequence"):
        names = next(iter(trackers.values()))[f"{by}s"]
        rows = [[name, label, *cells(entry[f"{by}s"][name])] for name in names for label, entry in trackers.items()]
        yield Table(f"By {by}", [by.title(), "Tracker", *header], rows)
    yield _calibration_table(trackers)


def _calibration_table(trackers: dict[str, Any]) -> Table:
    return Table(
        "How often the box overlaps the target by more than 0.5 (frames)",
        ["Confidence", *trackers],
        [
            [
                f"{levels[0]['from']:.1f} to {levels[0]['to']:.1f}",
                *(f"{level['right']:.0%} ({level['frames']})" if level["frames"] else "-" for level in levels),
            ]
            for levels in zip(*(entry["calibration"] for entry in trackers.values()), strict=True)
            if any(level["frames"] for level in levels)
        ],
        "A confidence can be trusted where it is near the share beside it. The number of frames is in brackets.",
    )


def _disturbance_tables(trackers: dict[str, Any]) -> Iterator[Table]:
    rows = [[f"Held after {event}", *cells] for event, *cells in _breakdown(trackers, "events", "held", ".1%")]
    covers = _breakdown(trackers, "events", "cover_admitted", ".1%")
    rows += [[f"Admitted under {event}", *cells] for event, *cells in covers]
    for name, title in (_HONESTY | _TRAPS).items():
        if all(name in entry for entry in trackers.values()):
            rows.append([title, *(formatted(entry[name], ".1%") for entry in trackers.values())])
    yield Table(
        "Disturbances", ["Figure", *trackers], rows, "Held: back on the target for the last 25 frames of a trial."
    )
    for name, title in ({"held": "Held"} | _TRAPS).items():
        yield Table(f"{title}, by window", ["Window", *trackers], _breakdown(trackers, "sequences", name, ".0%"))


def _breakdown(trackers: dict[str, Any], by: str, figure: str, style: str) -> list[list[str]]:
    names = [name for name, figures in next(iter(trackers.values()))[by].items() if figure in figures]
    return [[name, *(formatted(entry[by][name][figure], style) for entry in trackers.values())] for name in names]
