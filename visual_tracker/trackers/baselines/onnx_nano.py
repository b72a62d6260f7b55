"""NanoTrack as its author runs it, on ONNX Runtime. That takes version 3, which OpenCV's NanoTrack does not."""

from __future__ import annotations

from visual_tracker.appearance.network.nanotrack import NanoTrack
from visual_tracker.appearance.network.weights import load_weights
from visual_tracker.trackers.baselines.opencv import NanoSettings
from visual_tracker.trackers.watched import WatchedTracker
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box

SHORTEST = 10.0
"""Pixels."""


class OnnxNanoTracker(WatchedTracker[NanoSettings]):
    settings_type = NanoSettings

    def __init__(self, settings: NanoSettings) -> None:
        super().__init__(settings)
        self._weights = load_weights(settings.model_dir)

    def _begin(self, image: Image, box: Box) -> None:
        self._network = NanoTrack(self._weights, image, box)

    def _locate(self, image: Image) -> Box | None:
        proposals, frame = self._network.propose(image, self._box), image.shape[1::-1]
        rate = self._network.tuning.size_rate * float(proposals.trust[proposals.best])
        sides = (
            max(min(old + rate * (new - old), longest), SHORTEST)
            for old, new, longest in zip(self._box[2:], proposals.box[2:], frame, strict=True)
        )
        return Box.around(*proposals.box.centre, *sides).confined(*frame)
