"""How soon `label` shows a large bag, how long it takes to reach a frame, and its memory.

    scripts/with-ros python3 benchmarks/label_seeking.py [--storage sqlite3] [--gigabytes 5]

It writes a bag of raw 1280x720 frames into TMPDIR, drops it from the disk's cache, and drives the real command on a
virtual screen, with a label in place so that the tracker is filling in meanwhile. Times are by the wall clock and
include xdotool's own.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from support.recordings import IMAGE_TOPIC, image_message, scene, stamp_of, write_bag
from support.screen import virtual_screen

SIZE = (1280, 720)
JUMPS = 30


def write_large_bag(path, gigabytes, storage):
    images = [cv2.resize(image, SIZE) for image in scene()[0]]
    count = round(gigabytes * 1e9 / images[0].nbytes)
    write_bag(path, ((IMAGE_TOPIC, image_message(images[n % 12], stamp_of(n))) for n in range(count)), storage)
    for file in path.iterdir():
        with file.open("rb") as opened:
            os.fsync(opened.fileno())
            os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return count


def shown_frame(screen):
    return re.findall(r"frame (\d+)", screen.xdotool(f"getwindowname {screen.window}"))


def time_to_move(screen, words):
    before, began = shown_frame(screen), time.monotonic()
    screen.xdotool(words)
    while shown_frame(screen) == before:
        time.sleep(0.005)
    return time.monotonic() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--storage", choices=("mcap", "sqlite3"), default="mcap")
    parser.add_argument("--gigabytes", type=float, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, virtual_screen("1920x1080") as screen:
        count = write_large_bag(Path(folder, "run"), arguments.gigabytes, arguments.storage)
        command = [sys.executable, "-m", "visual_tracker", "label", "run", "--out", "run.csv"]
        began = time.monotonic()
        with subprocess.Popen(command, cwd=folder, env=os.environ | screen.environment) as process:
            screen.point_at("Label.*frame")
            opened = time.monotonic() - began
            used = sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]))
            print(f"{count} frames shown after {opened:.2f} s, {used / os.sysconf('SC_CLK_TCK'):.2f} s of it CPU time")
            screen.drag(140, 225, 296, 333)
            columns = np.random.default_rng(0).choice(np.arange(50, SIZE[0], 10), JUMPS, replace=False)
            on_timeline = (
                f"mousemove --window {screen.window} {x} {SIZE[1] + 10} mousedown 1 mouseup 1" for x in columns
            )
            for name, moves in (("jump", on_timeline), ("step back", ["key Left"] * JUMPS)):
                seconds = [time_to_move(screen, words) for words in moves]
                print(f"{name}: median {np.median(seconds):.3f} s, longest {max(seconds):.3f} s")
            print(re.search("VmHWM.*", Path(f"/proc/{process.pid}/status").read_text())[0])
            screen.xdotool("key q")


if __name__ == "__main__":
    main()
