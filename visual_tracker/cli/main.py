"""Picks a command and turns its errors into one line.

A command is a module with `add_arguments(parser)` and `run(arguments) -> int`. It imports nothing heavy until `run`.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib
import os
import re
import signal
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NoReturn
from xml.etree import ElementTree

from visual_tracker.media.urls import without_secrets
from visual_tracker.threads import use_one_thread

COMMANDS = {
    "track": "Follow a target through a video, an image folder, a bag or a camera.",
    "label": "Make ground truth for a recording, in a window.",
    "eval": "Score trackers against ground truth.",
    "bench": "Time trackers side by side.",
}

VERSION = ElementTree.parse(Path(__file__).with_name("package_manifest.xml")).findtext("version")

FAILED = 1
INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse quotes the arguments that it does not like, and one may be a stream's address.
        super().error(without_secrets(message))


def main(argv: Sequence[str] | None = None) -> int:
    use_one_thread()
    os.environ.setdefault("OPENCV_LOG_LEVEL", "ERROR")  # It warns of its own workings each time NanoTrack loads.
    words = _with_negative_lists_attached(sys.argv[1:] if argv is None else argv)
    parser = _Parser(prog="visual-tracker", description="Follow a target through images, and score trackers.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    try:
        for name, summary in COMMANDS.items():
            command_parser = commands.add_parser(name, help=summary, description=summary)
            if words[:1] == [name]:
                command = importlib.import_module(f"{__package__}.{name}")
                command.add_arguments(command_parser)
                command_parser.set_defaults(run=command.run)
        arguments = parser.parse_args(words or ["--help"])
        with _one_interruption():
            return arguments.run(arguments)
    except BrokenPipeError:  # as in `| head`. Python flushes once more as it exits.
        _discard(sys.stdout.fileno())
        return FAILED
    except (ValueError, OSError) as error:
        print(f"visual-tracker: {error}", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        print("visual-tracker: interrupted", file=sys.stderr)
        return INTERRUPTED


@contextlib.contextmanager
def _one_interruption() -> Iterator[None]:
    """Ctrl-C, SIGTERM or a closed terminal raises KeyboardInterrupt once. A second must not spoil the saving."""
    signals = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signals.append(signal.SIGHUP)
    terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]

    def interrupt(*_: object) -> None:
        for descriptor in terminals:
            if not os.isatty(descriptor):  # It has closed, and writing to it would fail.
                _discard(descriptor)
        for number in signals:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    with contextlib.ExitStack() as stack:
        for number in signals:
            stack.callback(signal.signal, number, signal.signal(number, interrupt))
        yield


def _discard(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _with_negative_lists_attached(argv: Sequence[str]) -> list[str]:
    """`--box -5,0,20,20` as `--box=-5,0,20,20`, which argparse does not take for two options."""
    words: list[str] = []
    for word in argv:
        if words and re.fullmatch(r"--[\w-]+", words[-1]) and re.match(r"-[\d.]+,", word):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words
