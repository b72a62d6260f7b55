"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import Progress

_LOG_PERIOD = 30.0


@contextlib.contextmanager
def progress_bar(title: str, animated: bool = True) -> Iterator[Callable[[float], None]]:
    """Gives a function to tell each share of the whole that is done."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, auto_refresh=animated, disable=not console.is_terminal) as progress:
        task = progress.add_task(title, total=1)
        logged = time.monotonic()

        def advance(share: float) -> None:
            nonlocal logged
            progress.update(task, advance=share, refresh=not animated)
            if not console.is_terminal and time.monotonic() - logged > _LOG_PERIOD:
                logged = time.monotonic()
                print(f"{title}: {progress.tasks[0].percentage:.0f}%", file=sys.stderr)

        yield advance
