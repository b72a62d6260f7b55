"""Jointed people, who walk, turn and crouch. Each limb is a tapered capsule with a texture wrapped around it."""

import math
from typing import NamedTuple

import numpy as np

from support.world import textures
from support.world.canvas import NEAR

MODEL_HEIGHT = 1.7
"""Of the person whose sizes are given here, in metres."""

THIGH = SHIN = 0.42
STRIDE = 1.4
"""Metres for two steps."""

TURN_RATE = math.radians(240)
TICK = 0.02
"""Seconds between the moments at which a route is worked out."""

_ARC = np.linspace(0, np.pi, 7)
_CAP = np.column_stack([np.cos(_ARC), np.sin(_ARC)])


class Clothes(NamedTuple):
    """Colours are BGR."""

    shirt: tuple = (50, 50, 190)
    trousers: tuple = (110, 70, 45)
    pattern: str = "print"
    skin: tuple = (140, 170, 215)
    hair: tuple = (30, 40, 60)

    @classmethod
    def random(cls, seed):
        random = np.random.default_rng(seed)
        shirt, trousers = random.uniform(25, 230, 3), random.uniform(35, 130) + random.uniform(-25, 35, 3)
        skin, hair = (np.multiply(tone, random.uniform(0.45, 1.1)) for tone in ((140, 170, 215), (50, 75, 105)))
        return cls(tuple(shirt), tuple(trousers), str(random.choice(textures.PATTERNS)), tuple(skin), tuple(hair))


class Limb(NamedTuple):
    material: str
    top: tuple
    """Forward, left and up from between the feet."""
    bottom: tuple
    radii: tuple
    """At the top and the bottom, seen from the front."""
    flatness: float = 1.0
    """Its thickness, over its width."""
    cap: float = 1.0
    """How far its ends bulge, over its radius."""


class Person:
    def __init__(self, route, clothes=None, height=1.7, facing=0.0, crouch=((0, 0),), turn=((0, 0),), hole=None):
        """`route` is rows of time, east and north. The person starts `facing` that way, then faces along the route.

        `crouch` is rows of time and 0 (upright) to 1 (squatting); `turn` is rows of time and degrees to add.
        `hole` is the times between which the depth sensor gets no reading from them.
        """
        self.height, self.hole = height, hole or (math.inf, math.inf)
        self._crouch, self._turn = np.array(crouch, float).T, np.array(turn, float).T
        times, east, north = np.array(route, float).T
        self._times = np.arange(0, times[-1] + 1.5, TICK)
        self._path = np.array([np.interp(self._times, times, east), np.interp(self._times, times, north)])
        moves = np.diff(self._path, prepend=self._path[:, :1])
        lengths = np.hypot(*moves)
        self._walked = np.cumsum(lengths)
        self._speeds = np.convolve(np.pad(lengths / TICK, 10, "edge"), np.ones(21) / 21, "valid")
        self._headings = [math.radians(facing)]
        for move in moves.T[1:]:
            wanted = math.remainder(math.atan2(move[1], move[0]) - self._headings[-1], math.tau) if move.any() else 0
            self._headings.append(self._headings[-1] + min(max(wanted, -TURN_RATE * TICK), TURN_RATE * TICK))
        self._headings = np.array(self._headings)
        clothes, random = clothes or Clothes(), np.random.default_rng(0)
        materials = {
            "shirt": textures.cloth(clothes.shirt, clothes.pattern, random),
            "sleeve": textures.cloth(np.multiply(clothes.shirt, 0.85), clothes.pattern, random),
            "trousers": textures.cloth(clothes.trousers, "plain", random),
            "skin": textures.plaster(clothes.skin, random),
            "shoe": textures.plaster((40, 40, 45), random),
            "head": textures.head(clothes.skin, clothes.hair, random),
        }
        self._materials = {name: textures.pyramid(texture, 2, 1) for name, texture in materials.items()}

    def position(self, time):
        return np.array([np.interp(time, self._times, axis) for axis in self._path])

    def crouching(self, time):
        return float(np.interp(time, *self._crouch))

    def draw(self, canvas, time, label):
        """Returns the pixels of their outline, in view or not, and the height of their crown."""
        heading = np.interp(time, self._times, self._headings) + math.radians(np.interp(time, *self._turn))
        cos, sin, scale = math.cos(heading), math.sin(heading), self.height / MODEL_HEIGHT
        limbs, place = self._limbs(time), np.append(self.position(time), 0)
        joints = np.array([(limb.top, limb.bottom) for limb in limbs]) * scale
        ends = canvas.project(joints @ [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]] + place)
        toward_camera = canvas.eye - place
        aspect = math.atan2(toward_camera[1], toward_camera[0]) - heading
        outlines = [
            self._draw_limb(canvas, limb, limb_ends, aspect, label)
            for limb, limb_ends in zip(limbs, ends.tolist(), strict=True)
            if min(limb_ends[0][2], limb_ends[1][2]) > 0.2 + NEAR
        ]
        return np.vstack([np.empty((0, 2)), *outlines]), joints[0, 0, 2] + limbs[0].radii[0] * scale

    def _limbs(self, time):
        crouch, pace = self.crouching(time), min(np.interp(time, self._times, self._speeds) / 1.2, 1) ** 0.5
        phase = math.tau * np.interp(time, self._times, self._walked) / STRIDE

        def hanging(start, length, angle, left):
            return start[0] + length * math.sin(angle), left, start[2] - length * math.cos(angle)

        lean = 0.45 * crouch
        hips = (-0.15 * crouch, 0, 0.07 + THIGH * math.cos(1.75 * crouch) + SHIN * math.cos(0.75 * crouch))
        hips = (*hips[:2], hips[2] - 0.03 * pace * math.sin(phase) ** 2)
        waist, chest, neck = (hanging(hips, -length, -lean, 0) for length in (0.06, 0.46, 0.56))
        chin, crown = ((neck[0] + 0.02, 0, neck[2] + rise) for rise in (0.08, 0.145))
        limbs = [
            Limb("head", crown, chin, (0.085, 0.07), 1.15),
            Limb("skin", chin, chest, (0.05, 0.05)),
            Limb("shirt", chest, waist, (0.19, 0.17), 0.68, 0.4),
        ]
        for side in (-1, 1):
            swing = side * 0.38 * pace * math.sin(phase)
            lift = 0.7 * pace * max(side * math.cos(phase), 0)
            hip, shoulder = (hips[0], side * 0.085, hips[2]), (chest[0], side * 0.19, chest[2])
            knee = hanging(hip, THIGH, 1.75 * crouch + swing + 0.3 * lift, side * (0.09 + 0.07 * crouch))
            ankle = hanging(knee, SHIN, swing - 0.75 * crouch - 0.7 * lift, side * 0.1)
            heel, toe = ((ankle[0] + reach, ankle[1], ankle[2] - 0.025) for reach in (-0.02, 0.15))
            elbow = hanging(shoulder, 0.29, 0.3 * crouch - 0.8 * swing, side * 0.215)
            wrist = hanging(elbow, 0.3, 0.15 + crouch - swing, side * (0.215 - 0.08 * crouch))
            limbs += [
                Limb("trousers", hip, knee, (0.09, 0.062), 1.15),
                Limb("trousers", knee, ankle, (0.062, 0.045)),
                Limb("shoe", heel, toe, (0.045, 0.04)),
                Limb("sleeve", shoulder, elbow, (0.052, 0.043)),
                Limb("skin", elbow, wrist, (0.04, 0.032)),
            ]
        return limbs

    def _draw_limb(self, canvas, limb, ends, aspect, label):
        """`aspect` is the angle from straight in front of the person to the camera."""
        (u0, v0, z0), (u1, v1, z1) = ends
        u0, v0, u1, v1 = u0 / z0, v0 / z0, u1 / z1, v1 / z1
        length = math.hypot(u1 - u0, v1 - v0) + 1e-9
        du, dv = (u1 - u0) / length, (v1 - v0) / length
        scale, focal = self.height / MODEL_HEIGHT, canvas.matrix[0, 0]
        breadth = math.hypot(math.cos(aspect), limb.flatness * math.sin(aspect))
        r0, r1 = (scale * focal * radius / z for radius, z in zip(limb.radii, (z0, z1), strict=True))
        cap = _CAP @ [[dv * breadth, -du * breadth], [du * limb.cap, dv * limb.cap]]
        # Filling a polygon also fills the pixels on its outline.
        outline = np.vstack([(u0, v0) - cap * max(r0 - 0.5, 0.1), (u1, v1) + cap * max(r1 - 0.5, 0.1)])

        span = length + (r0 + r1) * limb.cap
        along = np.array([du, dv, r0 * limb.cap - du * u0 - dv * v0]) / span
        around = np.array([dv, -du, du * v0 - dv * u0]) / (6 * r0 * breadth) + (0, 0, 0.5 + (aspect / math.tau) % 1)
        bulge = 0.8 * scale * limb.radii[0] * limb.flatness / breadth
        near0, near1 = 1 / (z0 - bulge), 1 / (z1 - bulge)
        inverse_depth, to_texture = along * (near1 - near0) + (0, 0, near0), np.array([around, along, (0, 0, 1)])
        canvas.fill(outline, inverse_depth, self._materials[limb.material], to_texture, 1 / max(span, 6 * r0), label)
        return outline
