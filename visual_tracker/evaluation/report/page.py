"""The results as one self-contained HTML page."""

from __future__ import annotations

import base64
import datetime
from collections.abc import Sequence
from typing import Any

import jinja2

from visual_tracker.evaluation import metrics
from visual_tracker.evaluation.parameter_files import as_parameter_file
from visual_tracker.evaluation.report import charts
from visual_tracker.evaluation.report.glossary import glossary
from visual_tracker.evaluation.report.tables import formatted, tables
from visual_tracker.evaluation.summary import Outcome
from visual_tracker.evaluation.tracker_options import TrackerChoice


def render_report(summary: dict[str, Any], outcomes: Sequence[Outcome], choices: Sequence[TrackerChoice]) -> str:
    """`choices` are the trackers that were run, as against saved boxes."""
    by_label = {choice.label: choice for choice in choices}
    offered = next((by_label[label] for label in summary["trackers"] if label in by_label), None)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters.update(figure=formatted, base64=lambda content: base64.b64encode(content).decode())
    template = environment.get_template("page.html")
    return template.render(
        summary,
        outcomes=outcomes,
        tables=tables(summary),
        glossary=glossary(summary["protocol"]),
        date=f"{datetime.datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        offered=offered,
        parameter_file=offered and as_parameter_file(offered),
        charts=charts,
        metrics=metrics,
    )
