"""A virtual screen with a real pointer and keyboard."""

import contextlib
import os
import shutil
import subprocess
import time

import pytest

PATIENCE = 120
"""Seconds."""


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.05)
    return result


class Screen:
    def __init__(self, number):
        self.environment = {"DISPLAY": f":{number}"}
        self.window = ""

    def xdotool(self, words):
        command, environment = ["xdotool", *words.split()], os.environ | self.environment
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=PATIENCE).stdout

    def point_at(self, title):
        """Waits for a window. With no window manager, the keys go to the one under the pointer."""
        self.window = wait_until(lambda: self.xdotool(f"search --onlyvisible --name {title}").strip(), title)
        self.xdotool(f"mousemove --window {self.window} 5 5")

    def drag(self, left, top, right, bottom, before_release=""):
        corners = ((left, top), (right, bottom))
        start, end = (f"mousemove --window {self.window} {round(x)} {round(y)}" for x, y in corners)
        self.xdotool(f"{start} mousedown 1 {end} {before_release} mouseup 1")


@contextlib.contextmanager
def virtual_screen(size="800x600"):
    pytest.importorskip("tkinter", reason="needs python3-tk")
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield Screen(int(server.stdout.readline()))
        finally:
            server.terminate()
