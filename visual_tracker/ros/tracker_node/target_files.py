"""The tracker node's saved targets: the two services, and `target_file`."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from rclpy.node import Node

from visual_tracker.media.decoding import ImageDecoder
from visual_tracker.srv import LoadTarget, SaveTarget
from visual_tracker.targets import TargetSet
from visual_tracker.trackers.memory.memory import read_target_or_picture
from visual_tracker.trackers.memory.saved_target import SavedTarget, read_target, write_target

RETRY_AFTER = 5.0
"""Seconds, once a write has failed."""


def left_in(name: str) -> SavedTarget | None:
    """The target in a file that is about to be replaced, if any. ValueError if the file holds something else."""
    path = _path(name)
    return read_target(path) if name and os.path.exists(path) and os.path.getsize(path) else None


class TargetServices:
    def __init__(self, node: Node, targets: TargetSet, recall: Callable[[SavedTarget, bool], int]) -> None:
        self._targets, self._recall = targets, recall
        node.create_service(SaveTarget, "~/save_target", self._save)
        node.create_service(LoadTarget, "~/load_target", self._load)

    def _save(self, request: SaveTarget.Request, response: SaveTarget.Response) -> SaveTarget.Response:
        target_id, path = request.id or self._targets.primary_id, _path(request.path)
        try:
            saved = self._targets.remembered(target_id)
            if not saved:
                raise ValueError(f"no frame has shown {f'a target {target_id}' if target_id else 'a primary target'}")
            if os.path.exists(path) and not os.path.isfile(path):
                raise ValueError(f"{request.path!r} is not the name of a file")
            left_in(request.path)
            write_target(path, saved)
            response.success, response.message = True, f"saved target {target_id} in {path.absolute()}"
        except (ValueError, OSError) as error:
            response.message = f"nothing was written: {error}"
        return response

    def _load(self, request: LoadTarget.Request, response: LoadTarget.Response) -> LoadTarget.Response:
        try:
            saved = read_target_or_picture(_path(request.path), ImageDecoder().decode_file)
            response.id = self._recall(saved, request.add)
            response.success, response.message = True, f"looking for target {response.id}"
        except ValueError as error:
            response.message = str(error)
        return response


class TargetFile:
    """Holds the primary target, and is absent while there is none. A thread writes it, so no frame waits for a disk."""

    def __init__(self, node: Node, name: str, targets: TargetSet) -> None:
        self._path, self._targets, self._logger = _path(name) if name else None, targets, node.get_logger()
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._newest: SavedTarget | None = None
        self._retry_at: float | None = None
        self.keep_current()

    def keep_current(self) -> None:
        saved = self._targets.remembered(self._targets.primary_id)
        is_retry = self._retry_at is not None and time.monotonic() > self._retry_at
        if self._path and (saved is not self._newest or is_retry):
            if self._writing:
                self._writing.cancel()
            self._newest, self._retry_at = saved, None
            self._writing = self._writer.submit(self._write, self._path, saved)

    def close(self) -> None:
        self._writer.shutdown()

    def _write(self, path: Path, saved: SavedTarget | None) -> None:
        try:
            if saved:
                write_target(path, saved)
            elif path.is_file():
                path.resolve().unlink()
        except (ValueError, OSError) as error:
            self._retry_at = time.monotonic() + RETRY_AFTER
            self._logger.error(f"target_file is out of date: {error}", throttle_duration_sec=60)


def _path(name: str) -> Path:
    return Path(os.path.expanduser(name))
