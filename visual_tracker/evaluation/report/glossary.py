"""What each figure in the report means."""

from __future__ import annotations

from visual_tracker.evaluation.metrics import LONG_TERM_OVERLAP, PRECISION_PIXELS, WRONG_OVERLAP
from visual_tracker.evaluation.verdict import MIN_PARTS

_TERMS = {
    "Score": "Held minus wrong, from -1 to 1. A robot stops for a lost target, but drives at a wrong one.",
    "95% interval": "How far the score moves when the footage is resampled. It cannot allow for a failure that no "
    f"label shows, and needs {MIN_PARTS} labelled stretches or trials. The verdict compares trackers "
    "on the same footage, so it may part two whose intervals overlap.",
    "Held": "Of the labelled frames with the target in view, the share in which the tracker claims it and overlaps it "
    f"by more than {LONG_TERM_OVERLAP}. A label counts for the frames around it, and the given first box not at all.",
    "Wrong": "The share of labelled frames in which it claims a box while the target is absent, or overlapped by less "
    f"than {WRONG_OVERLAP}.",
    "CPU ms a frame": "The mean CPU time of an update, on this computer.",
    "Success": "The area under the success plot. It judges the box even while the tracker says LOST.",
    "Precision": f"The share of frames with the box's centre within {PRECISION_PIXELS} pixels of the true one.",
    "Normalised precision": "The same in units of the target's size, averaged over thresholds up to a half.",
    "Mean overlap": "The area that the box and the true box share, over the area that they cover together.",
    "Long-term precision": "Of the tracker's claims, the share that are right.",
    "Long-term recall": "Of the frames with the target in view, the share with a right claim.",
    "F-score": "The harmonic mean of those two.",
}
_BY_PROTOCOL = {
    "people": {
        "Held": "Of the frames in which the person is half visible, the share claimed with an overlap above 0.4.",
        "Trials": "One for each person and direction.",
        "Astray": "The share of trials whose wrong frames add up to more than half a second.",
    },
    "disturbance": {
        "Score": "Passed minus wrong, from -1 to 1. A robot stops for a lost target, but drives at a wrong one.",
        "Passed": "The share of trials that ended on the target, or that escaped their slow trap.",
        "Hidden frames admitted": "The share reported as LOST while the target was fully hidden.",
        "Occlusion named": "The share of occlusions flagged by the third fully covered frame.",
        "Lighting named": "The share of changes of light flagged as such within three frames.",
        "False alarms": "The share of undisturbed frames that were LOST or flagged.",
        "Took the decoy": "The share of trials in which another target was claimed.",
        "Slow cover admitted": "The share reported as LOST under a cover that slid on slowly.",
        "Roomy box: held": "From a first box that was too large, the share of frames claimed on the target.",
        "Roomy box: astray": "The share of those trials that went on to claim something else.",
        "Absence: astray": "The share of trials that claimed something during a long absence.",
        "Absence: found": "The share that found the target again afterwards.",
    },
}


def glossary(protocol: str) -> dict[str, str]:
    """By the figure's title. The page takes each out as it first comes up."""
    return _TERMS | _BY_PROTOCOL.get(protocol, {})
