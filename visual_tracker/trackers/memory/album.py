"""Keeps a few pictures of a target while it is followed: sure sightings, as unlike each other as possible."""

from __future__ import annotations

import collections
import math

import cv2
import numpy as np

from visual_tracker.trackers.memory.saved_target import Picture, SavedTarget, StoredPicture
from visual_tracker.trackers.result import Result
from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import MIN_SIDE, Box
from visual_tracker.vision.features.maps import cut_cells
from visual_tracker.vision.poses import Pose

KEPT = 12
TARGET_SIDE, PICTURE_SIZE = 48, (448, 336)
"""Pixels, at most. Wide surroundings show who and what else was there, and so what the target is not."""
SURE_ABOVE = 0.7
"""Confidence."""
PROBATION = 0.4
"""Seconds for which the target must stay in sight after a picture, or the box may have been sliding off it."""
RENEW_EVERY = (0.25, 30.0)
"""Seconds between pictures: at first, and once the target has been followed for long."""
THUMBNAIL_CELLS = (3, 2)
SAME_WITHIN = 8.0
"""Grey levels, on average, between two thumbnails."""


def picture_of(image: Image, box: Box) -> StoredPicture:
    """A small copy of a box and its surroundings."""
    longest = max(box.width / PICTURE_SIZE[0], box.height / PICTURE_SIZE[1])
    scale = min(1.0, TARGET_SIDE / box.side, 1 / longest)
    around = Box.around(*box.centre, PICTURE_SIZE[0] / scale, PICTURE_SIZE[1] / scale).clipped(*image.shape[1::-1])
    left, top = math.floor(around.x), math.floor(around.y)
    part = image[top : math.ceil(around.y + around.height), left : math.ceil(around.x + around.width)]
    (rows, columns), size = (
        part.shape[:2],
        [max(round(scale * length), math.ceil(MIN_SIDE)) for length in part.shape[1::-1]],
    )
    if scale < 0.5:  # Averaging every pixel of a large frame would hold up the next one.
        small = cv2.resize(cv2.resize(part, (2 * size[0], 2 * size[1])), size, interpolation=cv2.INTER_AREA)
    else:
        small = cv2.resize(part, size)
    inside = box.moved(-left, -top).rescaled(size[0] / columns, size[1] / rows)
    inside = Box.around(*inside.centre, max(inside.width, MIN_SIDE), max(inside.height, MIN_SIDE))
    return StoredPicture.of(Picture(small, inside))


class Album:
    def __init__(self, target: SavedTarget) -> None:
        self.target = target
        """It is replaced, never changed, so another thread may write it to a file."""
        self._kept = target.pictures
        self._time, self._next_at = 0.0, RENEW_EVERY[0]
        self._on_probation: collections.deque[tuple[float, StoredPicture, Array]] = collections.deque()
        self._thumbnails: list[Array] = []

    def see(self, image: Image, result: Result, elapsed: float) -> None:
        self._time += elapsed
        if not result.found:
            self._on_probation.clear()
        elif self._on_probation and self._time >= self._on_probation[0][0]:
            self._keep(*self._on_probation.popleft()[1:])
        elif self._time >= self._next_at and _is_sure(result):
            box = result.box.clipped(*image.shape[1::-1])
            if min(box.width, box.height) >= MIN_SIDE:
                thumbnail = _thumbnail(Picture(image, box))
                self._on_probation.append((self._time + PROBATION, picture_of(image, box), thumbnail))
                self._next_at = self._time + float(np.clip(self._time / KEPT, *RENEW_EVERY))
        # The newest picture is the best guide after a restart, so it is saved while on probation, and then withdrawn
        # if it fails.
        pictures = (*self._kept, self._on_probation[-1][1]) if self._on_probation else self._kept
        if pictures != self.target.pictures:
            self.target = self.target._replace(pictures=pictures)

    def _keep(self, newest: StoredPicture, thumbnail: Array) -> None:
        """The first and the newest stay. The one most like another goes if it adds little, or to make room."""
        pictures = [*self._kept, newest]
        self._thumbnails += [_thumbnail(picture.opened()) for picture in self._kept[len(self._thumbnails) :]]
        self._thumbnails.append(thumbnail)
        while len(pictures) > 2:
            thumbnails = np.array(self._thumbnails, np.float32)
            differences = abs(thumbnails[:, None] - thumbnails).mean(2)
            np.fill_diagonal(differences, np.inf)
            novelties = differences[1:-1].min(1)
            if len(pictures) < KEPT and novelties.min() > SAME_WITHIN:
                break
            spare = 1 + int(novelties.argmin())
            del pictures[spare], self._thumbnails[spare]
        self._kept = tuple(pictures)


def _is_sure(result: Result) -> bool:
    return result.confidence > SURE_ABOVE and not (result.interference.occlusion or result.interference.out_of_view)


def _thumbnail(picture: Picture) -> Array:
    return cut_cells(picture.image, Pose(picture.box), THUMBNAIL_CELLS).ravel()
