"""Cameras and shapes projected by the lens models' own formulae, with nothing of OpenCV's or ours."""

from types import SimpleNamespace

import numpy as np

from visual_tracker.targets import Sighting, Snapshot
from visual_tracker.trackers import Box, Interference, Result, State

WIDTH, HEIGHT = 640, 480
STAMP_NS = 1000 * 10**9
SHAPES = {"oval": 2, "rounded": 4, "board": np.inf}
"""Each is the unit circle of a norm."""
LENSES = {
    "pinhole": ("plumb_bob", [0.0] * 5),
    "barrel": ("plumb_bob", [-0.3, 0.1, 0.001, -0.002, -0.01]),
    "pincushion": ("plumb_bob", [0.15, 0.02, -0.001, 0.001, 0.0]),
    "rational": ("rational_polynomial", [0.5, -0.2, 0.001, 0.0005, 0.02, 0.8, -0.1, 0.03]),
    "fisheye": ("equidistant", [-0.02, 0.01, -0.004, 0.001]),
}


def camera_info(lens="pinhole", **changes):
    model, d = LENSES[lens]
    fields = {
        "width": WIDTH,
        "height": HEIGHT,
        "k": [480.0, 0, 325.3, 0, 476.0, 233.8, 0, 0, 1],
        "p": [410.0, 0, 318.0, 0, 0, 410.0, 241.0, 0, 0, 0, 1, 0],
        "d": d,
        "distortion_model": model,
        "binning_x": 0,
        "binning_y": 0,
        "roi": region(0, 0, 0, 0),
    }
    return SimpleNamespace(**fields | changes)


def region(x, y, width, height):
    return SimpleNamespace(x_offset=x, y_offset=y, width=width, height=height)


def project(points, info):
    """Pixels, counted from the first one's corner, of (n, 3) points in the optical frame."""
    x, y = points[:, 0] / points[:, 2], points[:, 1] / points[:, 2]
    r2 = x * x + y * y
    if info.distortion_model == "equidistant":
        angle = np.arctan(np.sqrt(r2))
        bent = angle * (1 + sum(k * angle ** (2 * power + 2) for power, k in enumerate(info.d)))
        x, y = x * bent / np.sqrt(r2), y * bent / np.sqrt(r2)
    else:
        k1, k2, p1, p2, k3, k4, k5, k6 = [*info.d, 0, 0, 0][:8]
        radial = (1 + k1 * r2 + k2 * r2**2 + k3 * r2**3) / (1 + k4 * r2 + k5 * r2**2 + k6 * r2**3)
        x, y = (
            x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
            y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y,
        )
    return np.column_stack([info.k[0] * x + info.k[2], info.k[4] * y + info.k[5]]) + 0.5


def box_around(centre, width, height, info, shape="rounded"):
    """The image's box of a flat shape that stands square to the optical axis."""
    angle = np.linspace(0, 2 * np.pi, 361)
    outline = np.column_stack([np.cos(angle), np.sin(angle), 0 * angle])
    outline /= np.linalg.norm(outline, SHAPES[shape], axis=1, keepdims=True)
    pixels = project(centre + outline * (width / 2, height / 2, 0), info)
    return Box(*pixels.min(axis=0), *np.ptp(pixels, axis=0))


def bearing(point):
    """Yaw and pitch by REP 103, in a body frame whose x is the optical axis."""
    forward, left, up = point[2], -point[0], -point[1]
    return np.array([np.arctan2(left, forward), -np.arcsin(up / np.linalg.norm(point))])


def seen(box, state=State.TRACKING, interference=None, stamp_ns=STAMP_NS, size=(WIDTH, HEIGHT), **fields):
    """A snapshot with one target."""
    result = Result(Box(*box), state, 1.0, interference or Interference())
    return Snapshot(stamp_ns, *size, 1, (Sighting(1, result, **fields),))
