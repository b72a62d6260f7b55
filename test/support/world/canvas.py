"""A rasteriser of textured convex polygons, with a depth buffer."""

import math

import cv2
import numpy as np

from support.world.textures import SIDE

NEAR = 0.05
"""Metres from the camera within which nothing is drawn."""

SUBPIXEL_BITS = 4


class Canvas:
    def __init__(self, sensor, camera_pose):
        self.size, self.matrix = sensor.size, sensor.matrix
        self.eye = camera_pose[:3, 3]
        self.projection = self.matrix @ camera_pose[:3, :3].T
        """From a direction in the world to a homogeneous pixel, whose last term is its depth."""
        width, height = self.size
        self.colour = np.zeros((height, width, 3), np.uint8)
        self.inverse_depth = np.zeros((height, width), np.float32)
        self.labels = np.zeros((height, width), np.uint8)
        self._columns, self._rows = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]

    def project(self, points):
        return (points - self.eye) @ self.projection.T

    def clip(self, corners):
        """The pixels of the part in view of a polygon with these homogeneous corners."""
        width, height = self.size
        corners = corners.tolist()
        for a, b, c, least in (0, 0, 1, NEAR), (1, 0, 1, 0), (-1, 0, width, 0), (0, 1, 1, 0), (0, -1, height, 0):
            margins = [a * u + b * v + c * z - least for u, v, z in corners]
            kept = []
            for index, margin in enumerate(margins):
                if (margin < 0) != (margins[index - 1] < 0):
                    share = margin / (margin - margins[index - 1])
                    kept.append([p + share * (q - p) for p, q in zip(corners[index], corners[index - 1], strict=True)])
                if margin >= 0:
                    kept.append(corners[index])
            corners = kept
        return np.array([(u / z, v / z) for u, v, z in corners])

    def fill(self, outline, inverse_depth, pyramid, to_texture, repeats_per_pixel, label=0):
        """`inverse_depth` (3,) and `to_texture` (3, 3) act on a pixel (u, v, 1). The texture repeats at 1.

        Whatever has a `label` is drawn after all that has none.
        """
        left, top, width, height = cv2.boundingRect(outline.astype(np.float32))
        right, bottom = min(left + width + 1, self.size[0]), min(top + height + 1, self.size[1])
        left, top = max(left, 0), max(top, 0)
        if right <= left or bottom <= top:
            return
        window = np.s_[top:bottom, left:right]
        mask = np.zeros((bottom - top, right - left), np.uint8)
        corners = ((outline - (left, top)) * 2**SUBPIXEL_BITS).astype(np.int32)
        cv2.fillConvexPoly(mask, corners, 1, cv2.LINE_8, SUBPIXEL_BITS)
        across, down, constant = map(float, inverse_depth)
        nearness = (across * self._columns[left:right] + constant) + down * self._rows[top:bottom]
        mask &= nearness > self.inverse_depth[window]
        level = min(int(math.log2(max(repeats_per_pixel * SIDE, 1)) + 0.5), len(pyramid) - 1)
        warp = to_texture * [[SIDE >> level], [SIDE >> level], [1]]
        warp[:, 2] += warp[:, 0] * left + warp[:, 1] * top
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        paint = cv2.warpPerspective(pyramid[level], warp, mask.shape[::-1], None, flags, cv2.BORDER_REPLICATE)
        cv2.copyTo(paint, mask, self.colour[window])
        cv2.copyTo(nearness, mask, self.inverse_depth[window])
        if label:
            cv2.copyTo(mask * np.uint8(label), mask, self.labels[window])
