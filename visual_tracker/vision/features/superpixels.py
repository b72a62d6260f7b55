"""SLIC superpixels (Achanta et al., 2012) of a small image."""

from __future__ import annotations

import cv2
import numpy as np

from visual_tracker.vision.arrays import Array, Image

COMPACTNESS = 0.15
ITERATIONS = 3


def superpixels(image: Image, count: int) -> Array:
    """Each pixel's label, from 0 to about `count`."""
    from skimage.segmentation import slic

    colours = image[..., None] if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb)
    return slic(
        colours.astype(np.float32) / 255,
        count,
        COMPACTNESS,
        ITERATIONS,  # By position, because scikit-image 0.19 renamed it.
        convert2lab=False,
        enforce_connectivity=False,
        start_label=0,
    )
