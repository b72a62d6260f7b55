"""OpenCV's trackers as baselines. With `watch` off they are the bare peers, and the state is OpenCV's own flag."""

from __future__ import annotations

import abc
import dataclasses
from typing import Any

import cv2
import numpy as np

from visual_tracker.appearance.network.weights import MODEL_DIR_HOLDS, SEARCH_SIZE, weight_files
from visual_tracker.trackers.settings import setting
from visual_tracker.trackers.watched import SomeWatchedSettings, WatchedSettings, WatchedTracker
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.patches import in_colour

MAX_ASPECT = 16
"""CSRT fails an assertion on much thinner boxes, so those are followed with some of their surroundings."""
NANO_CHANNELS = 48
"""Of the features of the NanoTrack that OpenCV runs."""

_CONTRIB = "the contrib modules (pip's opencv-contrib-python-headless, or apt's python3-opencv)"


class OpenCvTracker(WatchedTracker[SomeWatchedSettings]):
    def __init__(self, settings: SomeWatchedSettings) -> None:
        super().__init__(settings)
        self._peer = self._create()  # So that what is missing is reported before there is a target.

    @abc.abstractmethod
    def _create(self) -> Any:
        """A new cv2.Tracker."""

    def _begin(self, image: Image, box: Box) -> None:
        least = max(box.width, box.height) / MAX_ASPECT
        wide = Box.around(*box.centre, max(box.width, least), max(box.height, least)).clipped(*image.shape[1::-1])
        left, top = round(wide.x), round(wide.y)
        pixels = (left, top, round(wide.x + wide.width) - left, round(wide.y + wide.height) - top)
        peer = self._create()  # A used one keeps parts of its last target.
        try:
            peer.init(in_colour(image), pixels)  # KCF's colour names and NanoTrack's network take no grey.
        except cv2.error as error:
            raise ValueError(f"OpenCV cannot start on the box {tuple(box)}: {error.err}") from None
        self._peer = peer
        self._narrowing = (min(box.width / least, 1.0), min(box.height / least, 1.0))

    def _locate(self, image: Image) -> Box | None:
        try:
            found, pixels = self._peer.update(in_colour(image))
        except cv2.error:  # Its assertions fail once the window has left the image.
            return None
        box = Box(*map(float, pixels))
        return box.grown(*self._narrowing) if found and min(box.width, box.height) > 0 else None


class OpenCvCsrtTracker(OpenCvTracker[WatchedSettings]):
    settings_type = WatchedSettings

    def _create(self) -> Any:
        return _from_opencv("TrackerCSRT_create", _CONTRIB)()


class OpenCvKcfTracker(OpenCvTracker[WatchedSettings]):
    settings_type = WatchedSettings
    follows_size = False

    def _create(self) -> Any:
        return _from_opencv("TrackerKCF_create", _CONTRIB)()


@dataclasses.dataclass(frozen=True)
class NanoSettings(WatchedSettings):
    model_dir: str = setting("", f"The folder with {MODEL_DIR_HOLDS}.")


class OpenCvNanoTracker(OpenCvTracker[NanoSettings]):
    settings_type = NanoSettings

    def __init__(self, settings: NanoSettings) -> None:
        super().__init__(settings)
        # OpenCV loads version 3 without a word, and then reads its outputs wrongly.
        backbone = cv2.dnn.readNet(str(weight_files(settings.model_dir)[0]))
        backbone.setInput(np.zeros((1, 3, SEARCH_SIZE, SEARCH_SIZE), np.float32))
        if backbone.forward().shape[1] != NANO_CHANNELS:
            raise ValueError(f"{settings.model_dir} is not version 2 of NanoTrack; onnx_nano runs version 3")

    def _create(self) -> Any:
        create = _from_opencv("TrackerNano_create", "version 4.7 or later (pip's opencv-contrib-python-headless)")
        parameters = _from_opencv("TrackerNano_Params", "version 4.7 or later")()
        parameters.backbone, parameters.neckhead = map(str, weight_files(self.settings.model_dir))
        try:
            return create(parameters)
        except cv2.error as error:
            raise ValueError(f"OpenCV cannot load the weights in {self.settings.model_dir}: {error.err}") from None


def _from_opencv(name: str, needs: str) -> Any:
    if not hasattr(cv2, name):
        raise ValueError(f"OpenCV {cv2.__version__} as installed has no {name}; this baseline needs {needs}")
    return getattr(cv2, name)
