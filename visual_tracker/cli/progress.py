"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import Progress

_LOG_PERIOD = 30.0
"""Seconds."""


@contextlib.contextmanager
def progress_bar(
    title: str, endless: bool = False, animated: bool = True, hidden: bool = False
) -> Iterator[Callable[..., None]]:
    """Gives a function to tell each share of the whole that is done, and a new title if there is one."""
    console = Console(stderr=True)
    drawn = console.is_terminal and not hidden
    progress = Progress(console=console, transient=True, auto_refresh=animated, redirect_stdout=False)
    task = progress.add_task(title, total=1, start=not endless)  # The bar of one that has not started pulses.
    logged = time.monotonic()

    def advance(share: float, title: str = title) -> None:
        nonlocal logged
        progress.update(task, advance=share, description=title, refresh=drawn and not animated)
        if not console.is_terminal and time.monotonic() - logged > _LOG_PERIOD:
            logged = time.monotonic()
            print(title if endless else f"{title}: {progress.tasks[0].percentage:.0f}%", file=sys.stderr)

    with progress if drawn else contextlib.nullcontext():
        yield advance
