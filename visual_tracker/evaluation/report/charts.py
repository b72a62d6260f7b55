"""The report's plots and timelines, as SVG. They hold no names, which stay in the page's own text."""

from __future__ import annotations

import io
import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from visual_tracker.evaluation.following import Trace
from visual_tracker.trackers import State
from visual_tracker.vision.arrays import Array

_STATE_COLOURS = {State.TRACKING: "#2e9e5b", State.INTERFERED: "#f2b01e", State.LOST: "#c62828"}
_OVERLAP_COLOUR = "#6f9fd8"
_ABSENT_COLOUR = "#c3c7ce"
TIMELINE_KEY = {
    "overlap": _OVERLAP_COLOUR,
    "target absent": _ABSENT_COLOUR,
    **{state.name.lower(): colour for state, colour in _STATE_COLOURS.items()},
}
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


def timeline(trace: Trace) -> str:
    """Overlap above, state below. In a long run a column stands for several frames and shows the worst of them."""
    columns = min(len(trace.records), _MAX_COLUMNS)
    starts = np.arange(columns) * len(trace.records) // columns
    overlaps = np.fmin.reduceat(np.where(trace.present, trace.overlaps, np.nan), starts)
    absent = np.logical_or.reduceat(trace["annotated"] & ~trace.present, starts)
    states = np.minimum.reduceat(trace["state"], starts)
    known = np.flatnonzero(np.isfinite(overlaps))
    heights = 100 * np.interp(np.arange(columns), known, overlaps[known])  # Sparse ground truth is joined up.
    outline = "".join(f"V{100 - height:.0f}h1" for height in heights)
    shapes = [
        f'<path d="M0 100{outline}V100z" fill="{_OVERLAP_COLOUR}"/>',
        *_band([_ABSENT_COLOUR if gone else "none" for gone in absent], 0, 100),
        *_band([_STATE_COLOURS[State(state)] for state in states], 104, 26),
    ]
    return (
        f'<svg viewBox="0 0 {columns} 130" preserveAspectRatio="none" shape-rendering="crispEdges" role="img" '
        f'aria-label="Overlap and state over time">{"".join(shapes)}</svg>'
    )


def _band(colours: Sequence[str], top: int, height: int) -> Iterator[str]:
    left = 0
    for fill, stretch in itertools.groupby(colours):
        width = len(list(stretch))
        yield f'<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="{fill}"/>'
        left += width
