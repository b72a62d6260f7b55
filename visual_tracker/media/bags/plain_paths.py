"""rosbags hands a path to SQLite as a URI without escaping it, and would open or create some other file."""

from __future__ import annotations

import contextlib
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

_SPECIAL = re.compile("[#?%]")


def plain_name(path: Path) -> str:
    return _SPECIAL.sub("_", path.name)


@contextlib.contextmanager
def plain_path(path: Path) -> Iterator[Path]:
    """The path itself if it means the same as a URI, and otherwise a link to it that does."""
    if not _SPECIAL.search(str(path)):
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="visual-tracker-") as folder:
        if _SPECIAL.search(folder):
            raise ValueError(f"{path} and TMPDIR cannot both have a #, ? or % in them")
        link = Path(folder, plain_name(path))
        link.symlink_to(path.absolute())
        yield link
