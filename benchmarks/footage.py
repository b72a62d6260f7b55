"""Times all that surrounds a tracker: decoding, reading recordings, `track`, `eval`, the report and start-up.

    scripts/with-ros python3 benchmarks/footage.py [decoding] [recordings] [scoring] [startup]

Prints Markdown tables of wall-clock times on one thread. Recordings are read from the page cache.
"""

# ruff: noqa: E402
from visual_tracker.threads import use_one_thread

use_one_thread()

import contextlib
import functools
import statistics
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

from support import recordings
from visual_tracker.evaluation.truth.box_files import read_boxes
from visual_tracker.media.decoding import ENCODINGS, ImageDecoder, decode_depth
from visual_tracker.media.sources.opening import open_source

SIZES = ((640, 480), (3840, 2160))
SIZE_NAMES = [f"{width}×{height}" for width, height in SIZES]


def median_ms(work, repeats=5):
    return 1000 * statistics.median(timeit.repeat(work, number=1, repeat=repeats))


def command(*words):
    words = [sys.executable, "-m", "visual_tracker", *map(str, words)]
    return functools.partial(subprocess.run, words, capture_output=True, check=True)


def print_table(header, rows):
    print(f"\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for name, *times in rows:
        print(f"| {name} | {' | '.join(f'{time:.{2 if time < 10 else 0}f}' for time in times)} |", flush=True)


def frames_of(size, count):
    return [cv2.resize(image, size) for image in recordings.scene(count, stride=1)[0]]


def decoding_ms(decode, encoding, size):
    width, height = size
    if encoding in ("jpeg", "png"):
        message = recordings.image_message(frames_of(size, 1)[0], 0, encoding)
        return median_ms(lambda: decode(message))
    content = np.random.default_rng(0).bytes(height * width) * 8
    for pixel_bytes in range(1, 9):  # The least that the decoder takes is the step without padding.
        fields = {"width": width, "height": height, "step": pixel_bytes * width, "is_bigendian": False}
        with contextlib.suppress(ValueError):
            return median_ms(functools.partial(decode, SimpleNamespace(encoding=encoding, data=content, **fields)))
    raise ValueError(f"cannot decode {encoding}")


def decoding(_):
    cases = [(name, ImageDecoder().decode, name) for name in (*ENCODINGS, "jpeg", "png")]
    cases += [(f"depth, {name}", decode_depth, name) for name in ("16UC1", "32FC1")]
    rows = ([name, *(decoding_ms(decode, encoding, size) for size in SIZES)] for name, decode, encoding in cases)
    print_table(["Decoding, ms a frame", *SIZE_NAMES], rows)


def read_all(path):
    with open_source(path) as source:
        for _ in source:
            pass


def reading(folder):
    def bag(encoding="bgr8", **options):
        return lambda path, images: recordings.write_bag(
            path, recordings.image_messages(images, encoding=encoding), **options
        )

    writers = {
        "MCAP": bag(),
        "MCAP, zstd chunks": bag(compression="storage"),
        "MCAP, JPEG": bag("jpeg"),
        "sqlite3": bag(storage="sqlite3"),
        "sqlite3, zstd file": bag(storage="sqlite3", compression="file"),
        "MP4": lambda path, images: recordings.write_video(path.with_suffix(".mp4"), images),
    }
    rows = {name: [] for name in writers}
    for size, count in zip(SIZES, (100, 12), strict=True):
        images = frames_of(size, count)
        box = ",".join(map(str, recordings.scene()[1][0] * np.tile(np.divide(size, (320, 240)), 2)))
        for name, write in writers.items():
            with tempfile.TemporaryDirectory(dir=folder) as place:
                path = write(Path(place, "run"), images)
                rows[name] += [median_ms(functools.partial(read_all, path), 3) / count]
                track = ("track", path, "--box", box, "--tracker", "kcf")
                rows[name] += [median_ms(command(*track), 1)]
                if name == "MCAP":
                    results = ("--out", f"{place}/a.csv", "--video", f"{place}/a.mp4", "--bag", f"{place}/a")
                    whole_run = median_ms(command(*track, *results), 1)
                    rows.setdefault("MCAP, writing CSV, video and bag", []).extend([rows[name][-2], whole_run])
    header = [f"{SIZE_NAMES[0]}, read a frame", "`track`, 100 frames", f"{SIZE_NAMES[1]}, read a frame", "`track`, 12"]
    print_table(["Recordings, ms", *header], ([name, *times] for name, times in rows.items()))


def scoring(folder):
    """Saved boxes on tiny frames, so that no tracker's or decoder's time hides the scorer's."""
    rows = {"Reading the ground truth": [], "`eval --json`": [], "`eval --report`": []}
    for sequences, frames in ((1, 100), (1, 20000), (100, 200)):
        data, saved = folder / f"data-{sequences}-{frames}", folder / f"saved-{sequences}-{frames}"
        data.mkdir()
        saved.mkdir()
        truth = np.tile((8.0, 8, 16, 16), (frames, 1))
        for number in range(sequences):
            recordings.write_video(data / f"{number}.avi", [np.zeros((32, 32, 3), np.uint8)] * frames)
            recordings.write_truth(data / f"{number}.txt", truth)
            recordings.write_truth(saved / f"{number}.txt", truth + np.outer(np.arange(frames) % 40, (1, 0, 0, 0)))
        evaluate = functools.partial(command, "eval", data, "--boxes", saved, "--jobs", 1)
        works = (
            lambda data=data: list(map(read_boxes, data.glob("*.txt"))),
            evaluate("--json", folder / "scores.json"),
            evaluate("--report", folder / "report"),
        )
        for times, work in zip(rows.values(), works, strict=True):
            times.append(median_ms(work, 1))
    header = ["Scoring, ms", "100 frames", "20,000 frames", "100 sequences of 200"]
    print_table(header, ([name, *times] for name, times in rows.items()))


def startup(_):
    def python(code):
        return functools.partial(subprocess.run, [sys.executable, "-c", code], check=True)

    cases = {
        "Python alone": python("pass"),
        **{f"`{name}--help`": command(*name.split(), "--help") for name in ("", "track ", "eval ", "bench ")},
        "`create_tracker()`": python("from visual_tracker.trackers import create_tracker; create_tracker()"),
        "`track demo --frames 1`": command("track", "demo", "--frames", 1),
    }
    print_table(["Start-up", "ms"], ([name, median_ms(work)] for name, work in cases.items()))


if __name__ == "__main__":
    parts = {"decoding": decoding, "recordings": reading, "scoring": scoring, "startup": startup}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
