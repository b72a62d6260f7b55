"""The report's plots, as SVG, and the shapes of its timelines. Names stay in the page's own text."""

from __future__ import annotations

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from visual_tracker.evaluation.following import Trace
from visual_tracker.evaluation.metrics import claimed_elsewhere
from visual_tracker.trackers import State
from visual_tracker.vision.arrays import Array

_MAX_COLUMNS = 500


def colour(place: int) -> str:
    return to_hex(f"C{place}")


def curves(thresholds: Array, shares: Sequence[Array], x_label: str, title: str) -> bytes:
    figure = Figure(figsize=(5.4, 3.8), tight_layout=True)
    axes = figure.subplots()
    for place, curve in enumerate(shares):
        axes.plot(thresholds, curve, color=colour(place), clip_on=False)
    axes.set(xlabel=x_label, ylabel="Share of frames", title=title, xlim=(0, thresholds[-1]), ylim=(0, 1))
    axes.grid(alpha=0.3)
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()


def timeline(trace: Trace) -> dict[str, Array]:
    """Layers from 0 to 1. A column of a long run shows the worst of its frames, and no overlap if none is labelled."""
    columns = min(len(trace.records), _MAX_COLUMNS)
    starts = np.arange(columns) * len(trace.records) // columns
    overlaps = np.fmin.reduceat(np.where(trace.present, trace.overlaps, np.nan), starts)
    states = np.minimum.reduceat(trace["state"], starts)
    return {
        "labelled": np.isfinite(overlaps),
        "absent": np.logical_or.reduceat(trace["annotated"] & ~trace.present, starts),
        "wrong": np.logical_or.reduceat(claimed_elsewhere(trace), starts),
        "overlap": np.nan_to_num(overlaps),
        **{state.name.lower(): states == state for state in State},
    }
