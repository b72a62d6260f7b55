"""The results as one self-contained HTML page."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from typing import Any

import jinja2

from visual_tracker.evaluation import metrics
from visual_tracker.evaluation.report import charts
from visual_tracker.evaluation.report.tables import formatted, tables
from visual_tracker.evaluation.summary import Outcome


def render_report(summary: dict[str, Any], outcomes: Sequence[Outcome]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters.update(figure=formatted, base64=lambda content: base64.b64encode(content).decode())
    template = environment.get_template("page.html")
    return template.render(summary, outcomes=outcomes, tables=tables(summary), charts=charts, metrics=metrics)
