"""Square BGR pictures that repeat without a seam."""

import functools
import math

import cv2
import numpy as np
from skimage import data

SIDE = 128
PATTERNS = ("plain", "stripes", "checks", "print")


def mottle(random, grain):
    """Noise of unit deviation, in blotches of about `grain` texels."""
    frequency = np.hypot(np.fft.fftfreq(SIDE)[:, None], np.fft.rfftfreq(SIDE))
    noise = np.fft.irfft2(np.fft.rfft2(random.normal(size=(SIDE, SIDE))) * np.exp(-((frequency * grain * 2) ** 2)))
    return noise / noise.std()


def tinted(colour, shade):
    return np.clip(np.multiply.outer(shade, colour), 0, 255).astype(np.uint8)


def plaster(colour, random):
    return tinted(colour, 1 + 0.03 * mottle(random, 20) + 0.02 * mottle(random, 3))


def tiles(colour, random):
    shade = np.kron(random.normal(1, 0.06, (4, 4)), np.ones((SIDE // 4, SIDE // 4))) + 0.03 * mottle(random, 4)
    shade[:: SIDE // 4] *= 0.85
    shade[:, :: SIDE // 4] *= 0.85
    return tinted(colour, shade)


def wood(colour, random):
    return tinted(colour, 1 + 0.07 * mottle(random, 2)[0] + 0.04 * mottle(random, 12))


def cloth(colour, pattern, random):
    shade = 1 + 0.09 * mottle(random, 14) + 0.05 * mottle(random, 5)
    bands = np.arange(SIDE) // 16 % 2
    mark = {
        "plain": np.zeros((SIDE, SIDE)),
        "stripes": np.add.outer(bands, 0 * bands),
        "checks": np.add.outer(bands, bands) / 2,
        "print": mottle(random, 12) > 0.7,
    }[pattern]
    contrast = np.add(colour, -90 if np.mean(colour) > 128 else 90)
    return cv2.add(tinted(colour, shade * (1 - mark)), tinted(contrast, shade * mark))


def head(skin, hair, random):
    """Once around, with the face in the middle and the crown at the top."""
    picture = cloth(hair, "plain", random)
    cv2.ellipse(picture, (64, 84), (30, 52), 0, 0, 360, skin, cv2.FILLED)
    for eye in (53, 75):
        cv2.ellipse(picture, (eye, 60), (4, 5), 0, 0, 360, (40, 35, 35), cv2.FILLED)
    cv2.line(picture, (57, 100), (71, 100), (70, 70, 140), 5)
    return picture


@functools.cache
def photograph(index):
    picture = (data.coffee, data.rocket, data.chelsea, data.astronaut)[index % 4]()
    return cv2.resize(picture[..., ::-1], (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def pyramid(texture, across, down):
    """The texture at each halving of its size, so that a distant one does not shimmer.

    It is repeated beforehand, because OpenCV warps three times as slowly when it wraps.
    """
    levels = [cv2.resize(texture, (SIDE >> level,) * 2, interpolation=cv2.INTER_AREA) for level in range(5)]
    return [np.tile(level, (math.ceil(down), math.ceil(across), 1)) for level in levels]
