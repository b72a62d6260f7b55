"""A small 3D world for closed-loop tests: a room, jointed people, and a robot with a colour and depth camera.

    target = Person([(0, 3, 0), (2, 3, 0), (8, 7, 2)])  # seconds, then metres east and north
    world = World([target], scenery=[*room(), *door(5, 1, 2)], robot=Robot(Mount(height=0.5)))
    steps = follow(world, seconds=10, rate=15, depth=True)

Axes are REP 103's. The robot starts at the origin, facing east. Angles that are typed in are degrees.
"""

from support.world.chain import Step, film, follow
from support.world.people import Clothes, Person
from support.world.robot import Mount, Robot
from support.world.scenery import Panel, cabinet, door, furnished_room, room, table, wall
from support.world.sensor import Sensor
from support.world.world import World

__all__ = [
    "Clothes",
    "Mount",
    "Panel",
    "Person",
    "Robot",
    "Sensor",
    "Step",
    "World",
    "cabinet",
    "door",
    "film",
    "follow",
    "furnished_room",
    "room",
    "table",
    "wall",
]
