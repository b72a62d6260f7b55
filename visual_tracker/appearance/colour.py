"""Which colours are the target's and not its surroundings' (Bertinetto et al., CVPR 2016).

Colour says little about the exact place, but it survives blur, turning and changes of shape.
"""

from __future__ import annotations

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array, Image
from visual_tracker.vision.boxes import Box

LEVELS = 16
INTERIOR = 0.9
"""The ellipse that counts as the target, in box sizes."""
_BIN_OF = np.array([[LEVELS**2, LEVELS, 1]], np.float32)


SPACE=1
BLUR=(0.8,0.4)
CHROMA=0.6
_c={}
def _tables():
    k=(SPACE,BLUR,CHROMA)
    if k not in _c:
        v=np.arange(256.);y=v//16;d=(v-128)/90;ch=np.clip(8+8*np.sign(d)*abs(d)**CHROMA+.5,0,15).astype(int)
        B=[np.exp(-.5*(np.subtract.outer(np.arange(16),np.arange(16))/max(s,.01))**2) for s in BLUR];B=[(b/b.sum(0)).astype(np.float32) for b in B]
        _c[k]=(np.stack([y,ch,ch] if SPACE else [y,y,y],-1)[None].astype(np.uint16),B)
    return _c[k]

def colour_bins(patch: Image) -> Array:
    """Each BGR pixel's histogram bin."""
    if SPACE: patch=cv2.cvtColor(patch,cv2.COLOR_BGR2YCrCb)
    return cv2.transform(cv2.LUT(patch,_tables()[0]), _BIN_OF).astype(np.intp)


class ColourModel:
    """Works on `colour_bins` of a patch, with boxes in that patch's pixels."""

    def __init__(self, bins: Array, box: Box) -> None:
        self._target, self._around = np.zeros((2, LEVELS**3), np.float32)
        self.learn(bins, box, 1.0)

    def learn(self, bins: Array, box: Box, rate: float) -> None:
        outside = np.ones(bins.shape, bool)
        outside[_slices(box)] = False
        self._target = self._target + rate * (_histogram(_interior(bins, box)) - self._target)
        self._around = self._around + rate * (_histogram(bins[outside]) - self._around)
        self._chance = self._target / (self._target + self._around + 1e-4)

    def cover(self, bins: Array, width: float, height: float) -> Array:
        """For a box of this size around each pixel's top left corner, the mean chance that a pixel is the target's."""
        return cv2.blur(self._chance.take(bins), (2 * max(round(0.4 * width), 1), 2 * max(round(0.4 * height), 1)))

    def likeness(self, bins: Array, box: Box) -> float:
        """0 to 1: Bhattacharyya's coefficient of the box's colours and the target's, where those are distinctive."""
        weighted = self._target * self._chance
        shared = np.sqrt(_histogram(_interior(bins, box)) * weighted * self._chance).sum()
        return float(shared / (weighted.sum() + 1e-6))


def _slices(box: Box) -> tuple[slice, slice]:
    x, y, width, height = box
    return slice(max(round(y), 0), max(round(y + height), 0)), slice(max(round(x), 0), max(round(x + width), 0))


def _interior(bins: Array, box: Box) -> Array:
    mask = np.zeros(bins.shape, np.uint8)
    x, y = box.centre
    cv2.ellipse(mask, ((x - 0.5, y - 0.5), (box.width * INTERIOR, box.height * INTERIOR), 0), (1,), cv2.FILLED)
    return bins[mask.view(bool)]


def _histogram(bins: Array) -> Array:
    h = np.bincount(bins, minlength=LEVELS**3).astype(np.float32) / max(len(bins), 1)
    a,b=_tables()[1]
    return (b@((a@h.reshape(16,256)).reshape(256,16)@b.T).reshape(16,16,16)).ravel()
