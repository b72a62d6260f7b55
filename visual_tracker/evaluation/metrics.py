"""Accuracy figures. Each is computed for a run, then averaged over a sequence's runs, then over sequences."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from visual_tracker.evaluation.following import Trace
from visual_tracker.vision.arrays import Array

OVERLAP_THRESHOLDS = np.linspace(0, 1, 21)
PIXEL_THRESHOLDS = np.arange(51)
NORMALISED_THRESHOLDS = np.linspace(0, 0.5, 51)
PRECISION_PIXELS = 20
LONG_TERM_OVERLAP = 0.25
WRONG_OVERLAP = 0.1
CONFIDENCE_OVERLAP = 0.5
CONFIDENCE_LEVELS = 10

Figures = dict[str, Any]
"""Numbers and curves by name. NaN marks one that does not apply."""


def accuracy(trace: Trace, within: Array | bool = True) -> Figures:
    """OTB's figures on the frames where the target is present, and TLD's on all that are annotated."""
    annotated = trace["annotated"] & within
    present = trace.present & annotated
    boxes, truth, overlaps = trace["box"][present], trace["truth"][present], trace.overlaps[present]
    offsets = boxes[:, :2] + boxes[:, 2:] / 2 - truth[:, :2] - truth[:, 2:] / 2
    success = share(overlaps[:, None] > OVERLAP_THRESHOLDS)
    precision = share(np.hypot(*offsets.T)[:, None] <= PIXEL_THRESHOLDS)
    normalised = share(np.hypot(*(offsets / truth[:, 2:]).T)[:, None] <= NORMALISED_THRESHOLDS)

    claimed = trace.claimed & annotated
    right = on_target(trace) & annotated
    return {
        "auc": success.mean(),
        "precision": precision[PRECISION_PIXELS],
        "normalised_precision": normalised.mean(),
        "mean_overlap": share(overlaps),
        "long_term_precision": share(right[claimed]) if claimed.any() or not present.any() else 0.0,
        "long_term_recall": share(right[present]),
        "f_score": 2 * right.sum() / (claimed.sum() + present.sum()) if present.any() else math.nan,
        "update_ms": update_ms(trace, within),
        "success_curve": success,
        "precision_curve": precision,
    }


def on_target(trace: Trace) -> Array:
    return trace.claimed & (trace.overlaps > LONG_TERM_OVERLAP)


def claimed_elsewhere(trace: Trace) -> Array:
    """An absent target's overlap is 0."""
    return trace.claimed & trace["annotated"] & (trace.overlaps < WRONG_OVERLAP)


def update_ms(trace: Trace, within: Array | bool = True) -> float:
    return 1000 * share(trace["seconds"][(np.arange(len(trace.records)) > 0) & within])


def runs_of(flags: Array) -> list[tuple[int, int]]:
    """The start and the end of each run of True."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def share(values: Array) -> Any:
    """The mean along the first axis, or NaN if it is empty."""
    return values.mean(0) if len(values) else np.full(values.shape[1:], math.nan)[()]


def average(figures: Iterable[Mapping[str, Any]]) -> Figures:
    """The mean of each figure over those entries to which it applies."""
    values: dict[str, list[Any]] = {}
    for entry in figures:
        for name, value in entry.items():
            values.setdefault(name, []).append(value)
    arrays = {name: np.array(column, float) for name, column in values.items()}
    return {name: share(array[~np.isnan(array).reshape(len(array), -1).any(1)]) for name, array in arrays.items()}


def calibration(traces: Sequence[Trace]) -> list[Figures]:
    """How often the box is right at each level of confidence, over all annotated frames but the given first ones."""
    confidence = np.concatenate([trace["confidence"][1:] for trace in traces])
    right = np.concatenate([trace.overlaps[1:] > CONFIDENCE_OVERLAP for trace in traces])
    counted = np.concatenate([trace["annotated"][1:] for trace in traces]) & np.isfinite(confidence)
    confidence, right = confidence[counted], right[counted]
    levels = np.clip((confidence * CONFIDENCE_LEVELS).astype(int), 0, CONFIDENCE_LEVELS - 1)
    return [
        {
            "from": level / CONFIDENCE_LEVELS,
            "to": (level + 1) / CONFIDENCE_LEVELS,
            "frames": int((levels == level).sum()),
            "confidence": share(confidence[levels == level]),
            "right": share(right[levels == level]),
        }
        for level in range(CONFIDENCE_LEVELS)
    ]
