"""Plans the disturbance protocol: which windows there are, and which other clips lend each its board and decoy."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator, Sequence

from visual_tracker.evaluation.jobs import Window
from visual_tracker.evaluation.truth.datasets import Recording, select

_MAX_DONORS = 3


def plan_windows(
    recordings: Sequence[Recording], texts: Sequence[str], template: Window
) -> list[tuple[Recording, Window]]:
    """For texts such as `Car4:520:car` (sequence, first frame, kind of target); with none, each sequence from 0."""
    named = [window for text in texts for window in _parsed(text, recordings)]
    windows = list({window[:2]: window for window in named}.values()) or [(each, 0, "") for each in recordings]
    planned = []
    for place, (recording, start, kind) in enumerate(windows):
        others = [window for window in windows[place:] + windows[:place] if window[0].source != recording.source]
        alike = [other for other, _, other_kind in others if other_kind == kind]
        unlike = [other for other, _, other_kind in others if other_kind != kind]
        boards, decoys = (unlike + alike)[:_MAX_DONORS], (alike + unlike)[:_MAX_DONORS]
        # Jogging-1 is in view all through Jogging-2.
        elsewhere = [
            other for other in dict.fromkeys(alike + unlike) if _footage_name(other) != _footage_name(recording)
        ]
        window = dataclasses.replace(template, start=start, board_from=boards, decoy_from=decoys, elsewhere=elsewhere)
        planned.append((recording, window))
    return planned


def _footage_name(recording: Recording) -> str:
    return re.sub(r"[-_.]\d$", "", recording.name)


def _parsed(text: str, recordings: Sequence[Recording]) -> Iterator[tuple[Recording, int, str]]:
    match = re.fullmatch(r"(.+?):(\d+)(?::(.*))?", text)
    if not match:
        raise ValueError(f"a window is SEQUENCE:START or SEQUENCE:START:KIND, with frames counted from 0; got {text!r}")
    return ((recording, int(match[2]), match[3] or "") for recording in select(recordings, [match[1]]))
