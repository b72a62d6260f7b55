"""Gathers the sequences' scores into the figures that the tables, the JSON and the report all show."""

from __future__ import annotations

import csv
import io
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from visual_tracker.evaluation.following import Trace
from visual_tracker.evaluation.metrics import Figures, average, calibration, claimed_elsewhere
from visual_tracker.evaluation.verdict import Ranking, Tallies, stretch_tallies, trial_tallies


@dataclass
class Run:
    name: str
    trace: Trace
    figures: Figures
    groups: dict[str, Figures]
    """The same figures by attribute, or under the run's event or direction."""
    shown: bool = True
    """In the report. Of many short trials, only those that failed are."""


@dataclass
class Outcome:
    """One sequence: the runs of each tracker's label, or the reason for having none."""

    name: str
    runs: dict[str, list[Run]] = field(default_factory=dict)
    problem: str = ""
    """With runs, they are of the part before the problem."""
    notes: list[str] = field(default_factory=list)


def summarise(outcomes: Sequence[Outcome], protocol: str) -> dict[str, Any]:
    """Trackers come best first."""
    grouping = {"disturbance": "events", "people": "directions"}.get(protocol, "attributes")
    trackers, tallies = {}, {}
    for label in next((outcome.runs for outcome in outcomes if outcome.runs), {}):
        runs = {outcome.name: outcome.runs[label] for outcome in outcomes if outcome.runs}
        all_runs = [run for name in runs for run in runs[name]]
        sequences = {name: _averaged([(run.figures, run.groups) for run in runs[name]]) for name in runs}
        if protocol == "people":  # Trials weigh equally, not sequences.
            figures, groups = _averaged([(run.figures, run.groups) for run in all_runs])
            figures["trials"] = len(all_runs)
        else:
            figures, groups = _averaged(list(sequences.values()))
        trackers[label] = _entry(figures, groups, grouping) | figures
        trackers[label]["sequences"] = {
            name: _entry(*sequences[name], grouping)
            | {"runs": {run.name: _without_curves(run.figures) for run in runs[name]}}
            for name in runs
        }
        if protocol != "disturbance":
            trackers[label]["calibration"] = calibration([run.trace for run in all_runs])
        tallies[label] = _tallies(list(runs.values()), protocol)
    ranking = Ranking(tallies)
    for label, entry in trackers.items():
        entry |= {"score": ranking.score(label), "score_interval": ranking.interval(label)}
        entry["passed" if protocol == "disturbance" else "held"], entry["wrong"], _ = ranking.shares[label]
    update_ms = {label: entry["update_ms"] for label, entry in trackers.items()}
    return {
        "protocol": protocol,
        "verdict": ranking.verdict(update_ms, protocol) if trackers else None,
        "trackers": {label: trackers[label] for label in ranking.order},
        "problems": {outcome.name: outcome.problem for outcome in outcomes if outcome.problem},
        "notes": {outcome.name: outcome.notes for outcome in outcomes if outcome.notes},
    }


def as_json(summary: Any) -> str:
    """Strict JSON: a figure that does not apply is null."""
    return json.dumps(_plain(summary), indent=1, allow_nan=False) + "\n"


def as_csv(summary: dict[str, Any]) -> str:
    """A row for each tracker on each sequence."""
    rows = [
        {"tracker": _as_text(label), "sequence": _as_text(sequence)}
        | {name: value for name, value in _plain(figures).items() if not isinstance(value, dict)}
        for label, entry in summary["trackers"].items()
        for sequence, figures in entry["sequences"].items()
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _tallies(sequences: list[list[Run]], protocol: str) -> list[Tallies]:
    if protocol == "people":
        return [trial_tallies([(run.figures["held"], run.figures["wrong"]) for runs in sequences for run in runs])]
    if protocol == "disturbance":
        return [
            trial_tallies([(not run.shown, claimed_elsewhere(run.trace).mean()) for run in runs]) for runs in sequences
        ]
    return [stretch_tallies([run.trace for run in runs]) for runs in sequences]


def _as_text(name: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def _averaged(parts: Sequence[tuple[Figures, dict[str, Figures]]]) -> tuple[Figures, dict[str, Figures]]:
    names = dict.fromkeys(name for _, groups in parts for name in groups)
    by_group = {name: average(groups.get(name, {}) for _, groups in parts) for name in names}
    return average(figures for figures, _ in parts), by_group


def _entry(figures: Figures, groups: dict[str, Figures], grouping: str) -> dict[str, Any]:
    return _without_curves(figures) | {grouping: {name: _without_curves(group) for name, group in groups.items()}}


def _without_curves(figures: Figures) -> Figures:
    return {name: value for name, value in figures.items() if not name.endswith("_curve")}


def _plain(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value
