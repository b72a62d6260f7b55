"""Runs `label`: the tracker fills in frames whenever the window has nothing to do."""

from __future__ import annotations

import argparse
import contextlib
import shlex
import sys

from visual_tracker.cli.label.filling import Filler
from visual_tracker.cli.label.label_file import LabelFile
from visual_tracker.cli.label.window import LabelWindow
from visual_tracker.evaluation.parameter_files import read_config
from visual_tracker.evaluation.tracker_options import choose_trackers
from visual_tracker.media.sources.opening import open_source
from visual_tracker.media.sources.reel import Reel
from visual_tracker.outputs import refuse_overwriting
from visual_tracker.threads import limit_opencv_threads


def label(arguments: argparse.Namespace) -> int:
    limit_opencv_threads()
    config = read_config(arguments.config)
    choice, *others = choose_trackers(arguments.tracker, config, arguments.set)
    if others:
        raise ValueError("label fills in with one tracker; compare several with eval")
    with open_source(arguments.source, arguments.topic, config.get("intensity_range")) as source:
        refuse_overwriting([arguments.out], [*source.files, *arguments.config])
        shown, followed = Reel(source), Reel(source)  # Each keeps its own place.
        source.warn = lambda _: None  # The window says which frames cannot be read.
        labels = LabelFile(arguments.out)
        labels.check_fits(shown, source.name)
        filler = Filler(followed, choice, labels)
        with contextlib.closing(LabelWindow(source.name, shown, labels, filler)) as window:
            while not window.is_closed:
                window.attend(idle=not filler.advance())
                window.refresh()
    if labels.boxes:
        command = ["visual-tracker", "eval", arguments.source, "--truth", str(arguments.out), "--report", "report"]
        command += ["--topic", arguments.topic] if arguments.topic else []
        print(f"Labels in {arguments.out}: {len(labels.boxes)}. Next: {shlex.join(command)}", file=sys.stderr)
    return 0
