"""The default tracker: it follows a target's place and shape, admits a loss, and searches until it is sure again."""

from __future__ import annotations

import dataclasses

from visual_tracker.appearance.network.nanotrack import NanoTrack
from visual_tracker.appearance.network.weights import load_weights
from visual_tracker.appearance.shape import ShapeModel
from visual_tracker.trackers.base import Tracker
from visual_tracker.trackers.context import Context
from visual_tracker.trackers.fusion.joint import JointLocator
from visual_tracker.trackers.fusion.locator import FusionLocator
from visual_tracker.trackers.fusion.outline import Outline
from visual_tracker.trackers.fusion.partner import Partner, Proposer, is_whole
from visual_tracker.trackers.monitor.locator import Locator
from visual_tracker.trackers.monitor.model import TargetModel
from visual_tracker.trackers.monitor.monitor import Monitor
from visual_tracker.trackers.monitor.search import Search
from visual_tracker.trackers.result import Result
from visual_tracker.trackers.settings import Settings, setting
from visual_tracker.vision.arrays import Image
from visual_tracker.vision.boxes import Box
from visual_tracker.vision.poses import Pose
from visual_tracker.vision.scene import Scene


@dataclasses.dataclass(frozen=True)
class FusionSettings(Settings):
    cells: int = setting(32, "HOG cells along the searched window. More is finer and slower.", (24, 64))
    colour_weight: float = setting(0.6, "The say of colour, beside the filter's 1, in where the target is.", (0.0, 2.0))
    follow_shape: bool = setting(True, "Follow the target's aspect ratio and angle, as well as its size.")
    search: bool = setting(True, "Search the whole frame for a lost target. Off waits for it where it vanished.")
    model_dir: str = setting("", "A folder with NanoTrack's weights, to run that network too. Needs ONNX Runtime.")


class FusionTracker(Tracker[FusionSettings]):
    settings_type = FusionSettings

    def __init__(self, settings: FusionSettings) -> None:
        super().__init__(settings)
        self._weights = load_weights(settings.model_dir) if settings.model_dir else None

    def _second_locator(self, image: Image, box: Box) -> Proposer | None:
        return NanoTrack(self._weights, image, box) if self._weights else None

    def _start(self, image: Image, box: Box) -> None:
        settings, pose = self.settings, Pose(box)
        self._scene = Scene(image)
        model = TargetModel(self._scene, box, settings.cells, settings.colour_weight)
        shapes = ShapeModel(self._scene, model.identity.describer, pose, axes=3 if settings.follow_shape else 1)
        second = self._second_locator(image, box) if is_whole(box, self._scene) else None
        outline = Outline(self._scene, box) if settings.follow_shape and not second else None
        locator: Locator = FusionLocator(model, shapes, outline)
        if second:
            locator = JointLocator(model, locator, Partner(second, self._scene, box))
        self._monitor = Monitor(model, locator, pose, Search(model, settings.search))

    def _step(self, image: Image, context: Context) -> Result:
        assert self._monitor
        self._scene.advance(image, context.elapsed)
        return self._monitor.step(context)
