"""Film a simulated robot that follows a person past a stranger, through tracker_node and follow_node."""

import argparse
import math
import signal
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image

from support.harness import Graph, private_domain
from support.world import Clothes, Person, World
from support.world.nodes import follow_through_nodes
from support.world_trials import ELLIPSE_95
from visual_tracker.media.decoding import ImageDecoder, stamp_ns
from visual_tracker.media.video import VideoWriter
from visual_tracker.outputs import atomic_output
from visual_tracker.trackers import DEFAULT_TRACKER, TRACKER_NAMES

SECONDS, RATE, DISTANCE = 12.0, 15.0, 2.5
PIXELS_PER_METRE, WEST_EDGE = 40, -0.7
FLOOR, GRID, ROBOT, ESTIMATE, STRANGER = (245, 245, 245), (222, 222, 222), (70, 70, 70), (40, 160, 40), (170, 130, 30)


def scene():
    times = np.arange(0, SECONDS, 0.1)
    east = 2.9 + np.cumsum(np.interp(times, [0.5, 1.5, 9.5, 10.5], [0, 0.8, 0.8, 0])) * 0.1
    walker = Person(np.column_stack([times, east, 0.8 * (1 - np.cos((east - 2.9) * 0.7))]))
    stranger = Person([(2, 5.2, -2.4), (8.5, 5.2, 4)], Clothes(STRANGER, (60, 60, 60), "plain"), 1.78, facing=90)
    return World([walker, stranger])


class ViewFromAbove:
    """In the odometry's frame, as the robot believes it to be."""

    def __init__(self, world):
        self._world, self._trail, self._robot_trail = world, [], []

    def draw(self, odometry):
        world, robot, (width, height) = self._world, self._world.robot, self._world.sensor.size
        picture = np.full((height, width, 3), FLOOR, np.uint8)
        picture[::PIXELS_PER_METRE] = picture[:, ::PIXELS_PER_METRE] = GRID
        corners = [(0.35, 0), (0.25, 2.4), (0.25, -2.4)]
        outline = [
            (robot.x + r * math.cos(robot.heading + a), robot.y + r * math.sin(robot.heading + a)) for r, a in corners
        ]
        self._robot_trail.append(self._pixel(robot.in_odometry((robot.x, robot.y))))
        cv2.fillPoly(
            picture, [np.array([self._pixel(robot.in_odometry(each)) for each in outline])], ROBOT, cv2.LINE_AA
        )
        for person, colour in zip(world.people, (Clothes().shirt, STRANGER), strict=True):
            cv2.circle(picture, self._pixel(robot.in_odometry(person.position(world.time))), 8, colour, -1, cv2.LINE_AA)
        if odometry:
            self._draw_estimate(picture, odometry)
        for trail, colour in ((self._robot_trail, ROBOT), (self._trail, ESTIMATE)):
            cv2.polylines(picture, [np.array(trail, np.int32)], False, colour, 1, cv2.LINE_AA)
        for row, (text, colour) in enumerate((("from above, 1 m squares", ROBOT), ("tracker/odometry", ESTIMATE)), 1):
            cv2.putText(picture, text, (10, 24 * row), cv2.FONT_HERSHEY_SIMPLEX, 0.6, colour, 1, cv2.LINE_AA)
        return picture

    def _draw_estimate(self, picture, odometry):
        place, velocity = odometry.pose.pose.position, odometry.twist.twist.linear
        centre, ahead = self._pixel((place.x, place.y)), self._pixel((place.x + velocity.x, place.y + velocity.y))
        self._trail.append(centre)
        variances, axes = np.linalg.eigh(odometry.pose.covariance.reshape(6, 6)[:2, :2])
        radii = [round(PIXELS_PER_METRE * math.sqrt(ELLIPSE_95 * variance)) for variance in variances]
        angle = -math.degrees(math.atan2(axes[1, 0], axes[0, 0]))
        cv2.ellipse(picture, centre, radii, angle, 0, 360, ESTIMATE, 2, cv2.LINE_AA)
        cv2.arrowedLine(picture, centre, ahead, ESTIMATE, 2, cv2.LINE_AA, tipLength=0.25)

    def _pixel(self, point):
        middle = self._world.sensor.size[1] * 0.65
        return round((point[0] - WEST_EDGE) * PIXELS_PER_METRE), round(middle - point[1] * PIXELS_PER_METRE)


def film(graph, tracker, video):
    """Returns the person's Truth in each frame."""
    world, decoder = scene(), ImageDecoder()
    overlays, estimates = graph.record(Image, "tracker/overlay"), graph.record(Odometry, "tracker/odometry")
    above = ViewFromAbove(world)

    def add_frame():
        graph.wait_until(lambda: overlays, "the overlay")
        is_current = estimates and stamp_ns(estimates[-1]) >= stamp_ns(overlays[-1])
        video.write(np.hstack([decoder.decode(overlays[-1]), above.draw(estimates[-1] if is_current else None)]))
        overlays.clear()

    parameters = {"tracker": {"tracker": tracker}, "follower": {"distance": DISTANCE, "max_speed": 1.5}}
    return follow_through_nodes(
        graph, world, SECONDS, RATE, depth=True, transforms=True, watch=add_frame, **parameters
    )[0]


def main():
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("--follow", action="store_true", help="this demo, in place of the flying saucer")
    parser.add_argument("--tracker", choices=TRACKER_NAMES, default=DEFAULT_TRACKER)
    parser.add_argument("--video", type=Path, default="follow.mp4", help="where to save the film (%(default)s)")
    options = parser.parse_args()
    print(f"Following a person past a stranger with {options.tracker}, at {DISTANCE:g} m.", flush=True)
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):  # The nodes must be stopped whatever ends this.
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        with (
            atomic_output(options.video) as draft,
            VideoWriter(draft, RATE) as video,
            private_domain() as context,
            tempfile.TemporaryDirectory() as logs,
            Graph(context, Path(logs), shows_logs=False) as graph,
        ):
            distances = [truth.distance for truth in film(graph, options.tracker, video)]
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
    print(f"The robot kept {min(distances):.1f} to {max(distances):.1f} m away, and ended at {distances[-1]:.1f} m.")
    print(f"Saved {options.video.absolute()}")


if __name__ == "__main__":
    main()
