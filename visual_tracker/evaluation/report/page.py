"""The results as one self-contained HTML page."""

from __future__ import annotations

import base64
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from visual_tracker.evaluation.metrics import OVERLAP_THRESHOLDS, PIXEL_THRESHOLDS
from visual_tracker.evaluation.report import charts
from visual_tracker.evaluation.report.tables import Table, formatted, tables
from visual_tracker.evaluation.summary import Outcome, Run

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2329; background: #fff; max-width: 1100px; margin: 2em auto;
       padding: 0 1em; overflow-wrap: anywhere }
h2 { margin-top: 1.8em; font-size: 1.25em } h3 { margin: 1.6em 0 .2em; border-bottom: 1px solid #ccd }
.scroll { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25em .8em; text-align: right; border-bottom: 1px solid #e2e5ea; overflow-wrap: normal }
th:first-child, td:first-child { text-align: left }
.problem { background: #fdecea; padding: .5em 1em } .quiet, figcaption { color: #59636e; font-size: .87em }
.row { display: flex; flex-wrap: wrap; gap: .5em } figure { margin: 0 } img { max-width: 100%; display: block }
.plot { flex: 1 1 380px } .plot img { width: 100% }
.key { display: inline-block; margin-right: 1.2em }
.key i { display: inline-block; width: 1.1em; height: .7em; margin-right: .35em }
.run { margin: .7em 0 .15em }
svg { display: block; width: 100%; height: 52px; background: #f4f5f7; margin-bottom: .4em }
"""


def render_report(summary: dict[str, Any], outcomes: Sequence[Outcome]) -> str:
    scored = [outcome for outcome in outcomes if outcome.runs]
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
        f"<title>Tracker evaluation</title><style>{_STYLE}</style><h1>Tracker evaluation</h1>",
        f"<p>Protocol: {summary['protocol']}. Sequences scored: {len(scored)} of {len(outcomes)}.</p>",
        *(f'<p class="problem"><b>{escape(name)}</b>: {escape(why)}</p>' for name, why in summary["problems"].items()),
    ]
    if scored:
        ranking, *details = map(_table, tables(summary))
        disturbed = summary["protocol"] == "disturbance"
        parts += [ranking, "" if disturbed else _plots(summary["trackers"]), *details]
        parts += [
            f"<h2>{'Trials in which the target was not held' if disturbed else 'Timelines'}</h2>",
            "<p>Each run goes from left to right. The curve is the overlap with the true box, from 0 to 1, and the "
            "band is the state. Pictures show where the tracker reported a loss or slid off; "
            "the true box is white.</p>",
            f"<p>{''.join(_key(colour, name) for name, colour in charts.TIMELINE_KEY.items())}</p>",
        ]
        for outcome in scored:
            parts += _sequence(outcome, list(summary["trackers"]))
    return "\n".join(parts) + "\n</html>\n"


def _table(table: Table) -> str:
    def row(cells: list[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    rows = row(table.header, "th") + "\n".join(row(cells, "td") for cells in table.rows)
    return f'<h2>{escape(table.title)}</h2><div class="scroll"><table>{rows}</table></div>'


def _plots(trackers: dict[str, Any]) -> str:
    figures = []
    for curve, score, thresholds, axis in (
        ("success", "auc", OVERLAP_THRESHOLDS, "Overlap above"),
        ("precision", "precision", PIXEL_THRESHOLDS, "Centre error within (pixels)"),
    ):
        plot = charts.curves(thresholds, [entry[f"{curve}_curve"] for entry in trackers.values()], axis, curve.title())
        keys = "".join(
            _key(charts.colour(place), f"{label} {formatted(entry[score])}")
            for place, (label, entry) in enumerate(trackers.items())
        )
        figures.append(f'<figure class="plot">{_image(plot, "svg+xml", f"{curve} plot")}<p>{keys}</p></figure>')
    return f'<h2>Success and precision</h2><div class="row">{"".join(figures)}</div>'


def _sequence(outcome: Outcome, labels: list[str]) -> Iterator[str]:
    yield f"<h3>{escape(outcome.name)}</h3>"
    yield from (f'<p class="quiet">{escape(note)}</p>' for note in outcome.notes)
    shown = [(label, run) for label in labels for run in outcome.runs[label] if not run.figures.get("held")]
    yield from (_run(label, run) for label, run in shown)
    if not shown:
        yield '<p class="quiet">Held in every trial.</p>'


def _run(label: str, run: Run) -> str:
    frames = run.trace["frame"]
    facts = [run.name, f"frames {frames[0]} to {frames[-1]}"]
    if "auc" in run.figures:
        facts.append(f"success {formatted(run.figures['auc'])}")
    pictures = "".join(
        f"<figure>{_image(jpeg, 'jpeg', caption)}<figcaption>{escape(caption)}</figcaption></figure>"
        for caption, jpeg in run.trace.thumbnails
    )
    return (
        f'<p class="run"><b>{escape(label)}</b> <span class="quiet">{escape(" · ".join(facts))}</span></p>'
        f'{charts.timeline(run.trace)}<div class="row">{pictures}</div>'
    )


def _key(colour: str, text: str) -> str:
    return f'<span class="key"><i style="background:{colour}"></i>{escape(text)}</span>'


def _image(data: bytes, kind: str, description: str) -> str:
    return f'<img alt="{escape(description)}" src="data:image/{kind};base64,{base64.b64encode(data).decode()}">'
