"""Runs `track`: frames go through the node's TargetSet and Geometry, and into the results."""

from __future__ import annotations

import argparse
import collections
import contextlib
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

from visual_tracker.cli.detections import chosen_detector
from visual_tracker.cli.main import FAILED
from visual_tracker.cli.progress import progress_bar
from visual_tracker.cli.track.geometry import BagGeometry
from visual_tracker.cli.track.results import Record, bag_results, csv_results, video_results
from visual_tracker.evaluation.detections import Detector, RecordedDetections, Replay, hand_over
from visual_tracker.evaluation.parameter_files import read_config
from visual_tracker.evaluation.tracker_options import choose_trackers
from visual_tracker.media.bags.reader import is_mcap
from visual_tracker.media.decoding import ImageDecoder
from visual_tracker.media.demo import FIRST_BOX, DemoScene
from visual_tracker.media.frames import Frame, FrameSource
from visual_tracker.media.sources.opening import open_source
from visual_tracker.outputs import atomic_output, refuse_overwriting
from visual_tracker.targets import Snapshot, TargetSet
from visual_tracker.targets.stream.freezes import FROZEN
from visual_tracker.threads import limit_opencv_threads
from visual_tracker.trackers.memory.memory import read_target_or_picture

MAX_WARNINGS = 10


def track(arguments: argparse.Namespace) -> int:
    limit_opencv_threads()
    config = read_config(arguments.config)
    choices = choose_trackers(arguments.tracker, config, arguments.set)
    if len(choices) > 1 and (arguments.out or arguments.bag or not arguments.video):
        raise ValueError("several trackers go with --video alone, since a CSV or a bag holds the results of one")
    intensity_range = arguments.intensity_range or config.get("intensity_range")
    detector = chosen_detector(arguments)
    saved = arguments.target and read_target_or_picture(arguments.target, ImageDecoder(intensity_range).decode_file)
    with open_source(arguments.source, arguments.topic, intensity_range, depth_topic=arguments.depth) as source:
        box = arguments.box or config.get("initial_box")
        if not (box or arguments.select or saved or isinstance(source, DemoScene)):
            raise ValueError("say where the target is in the first frame, with --select or --box X,Y,WIDTH,HEIGHT")
        if arguments.start and not (arguments.box or arguments.select or saved):
            raise ValueError(f"say where the target is in frame {arguments.start}, with --select or --box")
        trackers = {choice.label: choice.target_set() for choice in choices}
        for targets in trackers.values():
            if saved:
                targets.recall(saved)
            elif not arguments.select:
                targets.select(box or FIRST_BOX)
        return _Run(source, trackers, BagGeometry(source, arguments, config), detector, arguments).to_the_end()


class _Run:
    def __init__(
        self,
        source: FrameSource,
        trackers: dict[str, TargetSet],
        geometry: BagGeometry,
        detector: Detector | None,
        arguments: argparse.Namespace,
    ) -> None:
        """The first tracker gets the geometry, and its states are counted."""
        self._source, self._trackers, self._geometry, self._arguments = source, trackers, geometry, arguments
        footage = Path(arguments.source)
        self._detections = detector and (RecordedDetections(detector, source, footage), Replay(detector))
        self._inputs = [*source.files, *arguments.config, arguments.target, detector and detector.file_for(footage)]
        self._states: collections.Counter[str] = collections.Counter()
        self._warnings: set[str] = set()
        self._skipped = 0
        self._failure: BaseException | None = None

    def to_the_end(self) -> int:
        """Whatever ends the run early is raised after the results so far have been saved."""
        with contextlib.ExitStack() as stack:
            records = self._open_results(stack)
            try:
                self._follow(records)
            except (Exception, KeyboardInterrupt) as error:
                if isinstance(error, OSError) or not self._states:  # the results are themselves unsound, or empty
                    raise
                is_usual_end = self._source.live and isinstance(error, KeyboardInterrupt)
                self._failure = None if is_usual_end else error
            counts = [f"{count} {state}" for state, count in self._states.most_common()]
            counts += [f"{self._skipped} skipped as unreadable"] if self._skipped else []
            _say(f"{self._states.total() + self._skipped} frames: {', '.join(counts)}")
        if self._failure:
            raise self._failure
        return FAILED if self._skipped else 0

    def _open_results(self, stack: contextlib.ExitStack) -> list[Record]:
        out, video, bag = self._arguments.out, self._arguments.video, self._arguments.bag
        refuse_overwriting([out, video, bag], self._inputs)
        if bag and bag.exists() and not is_mcap(bag):
            raise ValueError(f"{bag} exists already; a bag needs a new folder")
        # Every result is closed before any is put in place, so that one that fails takes the others with it.
        out, video, bag = (
            path and stack.enter_context(atomic_output(path, self._destination)) for path in (out, video, bag)
        )
        results = [video_results(video, self._source.rate)] if video else []
        results += [bag_results(bag)] if bag else []
        results += [csv_results(out, bool(self._arguments.world_frame))] if out or not results else []
        return [stack.enter_context(result) for result in results]

    def _follow(self, records: list[Record]) -> None:
        source, limit = self._source, self._arguments.frames
        frames = self._frames()
        left = source.frame_count and max(source.frame_count - self._arguments.start, 0)
        total = min(filter(None, (left, limit)), default=None)
        prints_rows = not (self._arguments.out or self._arguments.video or self._arguments.bag)
        with progress_bar("Starting", endless=not total, hidden=prints_rows and sys.stdout.isatty()) as advance:
            for frame in itertools.islice(frames, limit):
                source.warn = _say if source.live else self._skip  # not sooner: the box is on the first frame
                snapshots = self._snapshots(frame)
                for record in records:
                    record(frame, snapshots)
                state = next(iter(snapshots.values())).targets[0].result.state.name
                self._states[state] += 1
                advance(1 / total if total else 0, f"Frame {frame.index}, {state:10}")

    def _frames(self) -> Iterator[Frame]:
        """From the one that the box is on."""
        source, start = self._source, self._arguments.start
        frames = source.frames_from(start)
        first = next(frames, None)
        if first is None:
            raise ValueError(f"{source.name} has {source.frame_count or 'no'} frames, so no frame {start}")
        if self._arguments.select:
            from visual_tracker.cli.track.selection import dragged_box  # Only this needs Tk.

            first, box = dragged_box(first, frames if source.live else None)
            _say(f"selected --box {','.join(f'{side:g}' for side in box)}")
            for targets in self._trackers.values():
                targets.select(box)
        return itertools.chain([first], frames)

    def _snapshots(self, frame: Frame) -> dict[str, Snapshot]:
        self._geometry.take(frame)
        size, first = (frame.image.shape[1], frame.image.shape[0]), next(iter(self._trackers))
        focal_length = self._geometry.focal_length(*size)
        forecasts = {first: self._geometry.forecast(frame.stamp_ns, frame.frame_id, *size)}
        snapshots = {
            label: targets.update(
                frame.image, frame.stamp_ns, focal_length=focal_length, forecasts=forecasts.get(label)
            )
            for label, targets in self._trackers.items()
        }
        if self._detections:
            recorded, replay = self._detections
            arrived = replay.arrived(frame.stamp_ns, recorded.of(frame.index, frame.stamp_ns))
            for targets in self._trackers.values():
                hand_over(arrived, targets)
        snapshots[first] = self._geometry.locate(snapshots[first], frame.frame_id)
        if self._trackers[first].is_frozen:
            self._warn(FROZEN)
        if self._geometry.problem:
            self._warn(self._geometry.problem)
        if self._arguments.world_frame and self._geometry.world.problem:
            self._warn(self._geometry.world.problem)
        return snapshots

    def _destination(self, path: Path) -> Path:
        """Results that are not whole go beside an earlier result, not over it."""
        if (self._failure or self._skipped) and path.exists():
            names = (f"{path.stem}.partial{number or ''}{path.suffix}" for number in itertools.count())
            path = next(path for path in map(path.with_name, names) if not path.exists())
        _say(f"{'results so far are in' if self._failure else 'wrote'} {path}")
        return path

    def _skip(self, message: str) -> None:
        self._skipped += 1
        self._warn(message)

    def _warn(self, message: str) -> None:
        if len(self._warnings) < MAX_WARNINGS and message not in self._warnings:
            self._warnings.add(message)
            _say(f"warning: {message}")


def _say(message: str) -> None:
    with contextlib.suppress(OSError):  # A terminal or a pipe that has closed must not cost the results.
        print(f"visual-tracker: {message}", file=sys.stderr)
