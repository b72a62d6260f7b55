"""A frame with what the trackers say of it."""

from __future__ import annotations

import itertools
from collections.abc import Mapping

from visual_tracker.media.compositing import as_bgr
from visual_tracker.media.drawing import STATE_COLOURS, WHITE, draw_caption, draw_target
from visual_tracker.media.frames import Frame
from visual_tracker.stamps import SECOND
from visual_tracker.targets import Snapshot
from visual_tracker.vision.arrays import Image

TRACKER_COLOURS = ((255, 200, 60), (40, 160, 255), (255, 130, 240), (90, 240, 240), (130, 230, 110), (190, 190, 190))
"""BGR."""


def annotated(frame: Frame, snapshots: Mapping[str, Snapshot]) -> Image:
    """One tracker has the colour of its state. Several have a colour each, and the caption is their legend."""
    picture = as_bgr(frame.image)
    lines = [(f"frame {frame.index}   {frame.stamp_ns / SECOND:.3f} s", WHITE)]
    for (label, snapshot), own_colour in zip(snapshots.items(), itertools.cycle(TRACKER_COLOURS)):
        (target,) = snapshot.targets
        result = target.result
        colour = own_colour if len(snapshots) > 1 else STATE_COLOURS[result.state.name]
        draw_target(picture, result.box, "", result.state.name, colour)
        lines.append((f"{label}   {result.confidence:.0%}   {target.status}", colour))
    draw_caption(picture, lines)
    return picture
