"""Walls, floors, doors and furniture. Each function gives a list of panels."""

import itertools

import numpy as np

from support.world import textures

CEILING = 2.8


class Panel:
    def __init__(self, corner, across, down, texture, repeat=None, shift=None):
        """A rectangle whose texture repeats every `repeat` metres, or else fills it. `shift(time)` moves it."""
        self.corner, self.sides, self.shift = np.array(corner, float), np.array([across, down], float), shift
        self._lengths = np.linalg.norm(self.sides, axis=1)
        self._repeats = self._lengths / repeat if repeat else np.ones(2)
        self._pyramid = textures.pyramid(texture, *self._repeats)
        self._corners = self.corner + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) @ self.sides

    def draw(self, canvas, time):
        corners = canvas.project(self._corners + self.shift(time) if self.shift else self._corners)
        outline = canvas.clip(corners)
        from_panel = np.array([corners[1] - corners[0], corners[3] - corners[0], corners[0]]).T
        if len(outline) < 3 or abs(np.linalg.det(from_panel)) < 1e-6:
            return
        to_panel = np.linalg.inv(from_panel)
        depth = 1 / max(to_panel[2] @ (*outline.mean(axis=0), 1), 0.01)
        density = (self._repeats / self._lengths).max() * depth / canvas.matrix[0, 0]
        canvas.fill(outline, to_panel[2], self._pyramid, to_panel * np.append(self._repeats, 1)[:, None], density)


def wall(start, end, texture=None, top=CEILING, bottom=0.0, repeat=2.0, shift=None):
    """Upright, between two points of the floor."""
    texture = textures.plaster((185, 195, 200), np.random.default_rng(0)) if texture is None else texture
    return [Panel((*start, top), (*np.subtract(end, start), 0), (0, 0, bottom - top), texture, repeat, shift)]


def door(x, south, north, colour=(60, 100, 150), shift=None):
    """A leaf that faces the robot's start. People can pass behind it, or `shift` can slide it over them."""
    texture = textures.wood(colour, np.random.default_rng(1))
    texture[[12, 56, 68, 116], 20:108] //= 2
    texture[np.r_[12:56, 68:116][:, None], [20, 21, 107, 108]] //= 2
    texture[61:64, 6:22] = 210
    return wall((x, north), (x, south), texture, top=2.05, repeat=None, shift=shift)


def cabinet(x, y, size=(0.5, 1.0, 1.2), colour=(90, 120, 140), bottom=0.0):
    """A block, centred on a point of the floor."""
    random, top = np.random.default_rng(2), bottom + size[2]
    corners = np.array([(-1, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)]) * size[:2] / 2 + (x, y)
    panels = [Panel((*corners[0], top), (size[0], 0, 0), (0, size[1], 0), textures.wood(colour, random), 1.0)]
    for (start, end), light in zip(itertools.pairwise(corners), (0.9, 0.7, 0.8, 0.75), strict=True):
        panels += wall(start, end, textures.wood(np.multiply(colour, light), random), top, bottom, repeat=1.0)
    return panels


def table(x, y, colour=(70, 110, 160)):
    ends = [cabinet(x, y + side, (0.6, 0.05, 0.7), colour) for side in (-0.55, 0.55)]
    return [*cabinet(x, y, (0.8, 1.3, 0.05), colour, bottom=0.7), *ends[0], *ends[1]]


def room(seed=0, west=-3.0, east=14.0, half_width=5.0):
    """Floor, ceiling and four walls with pictures on them, in colours that the seed chooses."""
    random = np.random.default_rng(seed)

    def pale(low, high):
        return random.uniform(low, high) + random.uniform(-18, 18, 3)

    sides = (east - west, 0, 0), (0, 2 * half_width, 0)
    panels = [
        Panel((west, -half_width, 0), *sides, textures.tiles(pale(90, 160), random), 2.0),
        Panel((west, -half_width, CEILING), *sides, textures.tiles(pale(200, 220), random), 4.0),
    ]
    corners = np.array([(west, half_width), (east, half_width), (east, -half_width), (west, -half_width)])
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        panels += wall(start, end, textures.plaster(pale(150, 210), random))
        along = (end - start) / np.linalg.norm(end - start)
        for share in (0.2, 0.5, 0.8):
            left = start + (share + random.uniform(-0.1, 0.03)) * (end - start) + 0.02 * along[::-1] * (1, -1)
            panels += wall(left, left + 1.5 * along, textures.photograph(random.integers(4)), 2.2, 1.0, repeat=None)
    return panels


def furnished_room(seed=0):
    """With the middle five metres left free to walk in."""
    random = np.random.default_rng(seed)
    east, colours = random.uniform(5, 11, 2), random.uniform(50, 170, (2, 3))
    furniture = [*cabinet(east[0], 3.2, colour=colours[0]), *table(east[1], -3.4, colours[1])]
    return [*room(seed), *furniture, *door(13.95, -1.9, -1.0)]
