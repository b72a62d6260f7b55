import itertools

import numpy as np
from skimage import data

from visual_tracker.vision.features.hog import CLIP, NOISE_ENERGY, hog


def slow_hog(patch, cell=4):
    padded = np.pad(patch.astype(float), 1, mode="reflect")
    across, down = padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]
    rows, columns = np.array(patch.shape) // cell
    signed = np.zeros((18, rows, columns))
    for (y, x), row, column in itertools.product(np.ndindex(patch.shape), range(rows), range(columns)):
        share = max(0, 1 - abs((y + 0.5) / cell - row - 0.5)) * max(0, 1 - abs((x + 0.5) / cell - column - 0.5))
        orientation = round(np.arctan2(down[y, x], across[y, x]) % (2 * np.pi) * 9 / np.pi) % 18
        signed[orientation, row, column] += share * np.hypot(across[y, x], down[y, x])
    unsigned = signed[:9] + signed[9:]
    energy = np.pad((unsigned**2).sum(0), 1, mode="edge")
    features = np.zeros((31, rows, columns))
    for row, column, block in np.ndindex(rows, columns, 4):
        top, left = row + block // 2, column + block % 2
        norm = np.sqrt(energy[top : top + 2, left : left + 2].sum() + NOISE_ENERGY)
        clipped = np.minimum(np.r_[signed[:, row, column], unsigned[:, row, column]] / norm, CLIP)
        features[:27, row, column] += clipped / 2
        features[27 + block, row, column] = clipped[:18].sum() / np.sqrt(18)
    return features


def test_equals_the_definition_written_out_pixel_by_pixel():
    # Floats, because integer gradients often fall exactly between two orientations.
    patch = (data.camera()[150:166, 250:274] + np.random.default_rng(0).random((16, 24))).astype(np.float32)
    np.testing.assert_allclose(hog(patch), slow_hog(patch), atol=2e-3)


def test_patches_in_a_batch_do_not_see_each_other():
    patches = np.random.default_rng(0).integers(0, 256, (2, 3, 12, 20), np.uint8)
    np.testing.assert_allclose(hog(patches), [[hog(patch) for patch in row] for row in patches], atol=1e-6)


def test_a_flat_patch_has_no_features():
    assert not hog(np.full((8, 8), 90, np.uint8)).any()
