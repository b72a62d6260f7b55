"""Result files that appear whole or not at all, and never in place of an input."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path


def refuse_overwriting(outputs: Iterable[Path | str | None], inputs: Iterable[Path | str | None]) -> None:
    """Raise ValueError if two outputs are one, or if one is an input or a file that exists in an input folder."""
    wanted = [Path(os.path.realpath(output)) for output in outputs if output is not None]
    protected = {_identity(path) for path in inputs if path is not None and os.path.exists(path)}
    for output in wanted:
        if wanted.count(output) > 1:
            raise ValueError(f"{output} is named for two results; give each its own name")
        if output.exists() and any(_identity(path) in protected for path in (output, *output.parents)):
            raise ValueError(f"{output} is an input and will not be overwritten; choose another name")


@contextlib.contextmanager
def atomic_output(path: Path | str, destination: Callable[[Path], Path] = lambda path: path) -> Iterator[Path]:
    """A draft path for a file or a folder, which becomes `path` if the block ends without an exception.

    `destination` is asked at the end, and may send the draft somewhere else in the same folder.
    """
    path = Path(path)
    if path.is_dir():
        raise ValueError(f"{path} is a folder and will not be replaced; choose another name")
    if path.exists() and not path.is_file():  # a pipe or a device takes the data as it comes
        yield path
        return
    path = Path(os.path.realpath(path))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        drafts = tempfile.TemporaryDirectory(prefix=".unfinished-", dir=path.parent)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}") from None
    with drafts:
        draft = Path(drafts.name, path.name)
        yield draft
        if path.is_file():
            shutil.copymode(path, draft)
        draft.replace(destination(path))


def _identity(path: Path | str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino
