"""UAV123's layout: `anno/SET/NAME.txt` for `data_seq/SET/NAME/`. `bird1_2` is a part of `bird1`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from visual_tracker.evaluation.truth.cells import read_text


def sequences(folder: Path) -> Iterator[tuple[Path, Path]]:
    """The frames and truth of each, if this is the download or a folder in its `anno`. UAV20L borrows its frames."""
    is_set = folder.parent.name == "anno"
    footage = sorted((folder.parents[1] if is_set else folder).glob("data_seq/*/"))
    for images in footage:
        if not is_set or images.name == folder.name or len(footage) == 1:
            for truth in sorted((folder if is_set else folder / "anno" / images.name).glob("[!.]*.txt")):
                own = images / truth.stem
                yield own if own.exists() else images / re.sub(r"_\d+$", "", truth.stem), truth


def frames_before(truth: Path | None, rows: int) -> int | None:
    """Where a part starts in its folder, by the download's list. That names it once for each frame rate."""
    listing = truth.parents[2] / "configSeqs.m" if truth and truth.parent.parent.name == "anno" else None
    if not (truth and listing and listing.is_file()):
        return None
    entry = rf"'name','{re.escape(truth.stem)}',[^()]*?'startFrame',(\d+),'endFrame',(\d+)"
    parts = re.findall(entry, read_text(listing).replace(" ", ""))
    return next((int(start) - 1 for start, end in parts if int(end) - int(start) + 1 == rows), None)
