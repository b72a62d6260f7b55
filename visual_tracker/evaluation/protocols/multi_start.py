"""The multi-start protocol. One pass can flip between a high and a low score on a small change; several seldom do."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from visual_tracker.evaluation.following import Step
from visual_tracker.evaluation.protocols.clips import Clip


def runs(clip: Clip, starts: int) -> Iterator[tuple[str, Iterator[Step]]]:
    """Named runs from evenly spaced frames toward the farther end, so that the later half are reversed.

    Every second one is mirrored, and the first is the one-pass run.
    """
    for number, start in enumerate(np.unique(np.linspace(0, clip.length - 1, starts).round().astype(int))):
        reverse = bool(start > (clip.length - 1) / 2)
        places = range(clip.length)[start::-1] if reverse else range(start, clip.length)
        usable = next((place for place in places if clip.step_at(place).can_start), None)
        if usable is not None:
            mirror = number % 2 == 1
            name = f"{'reversed' if reverse else 'forward'} from {clip.step_at(usable).frame}{', mirrored' * mirror}"
            yield name, clip.play(usable, reverse, mirror)
