"""How soon the robot stops once its camera is killed, and how soon Ctrl-C ends each node.

scripts/with-ros python3 benchmarks/node_stopping.py

select_target is left out without a screen, and detection_bridge without vision_msgs.
"""

import time

from geometry_msgs.msg import Twist
from node_bench import graphs, print_row

from visual_tracker.media.demo import FIRST_BOX

START_UP = 4.0
"""Seconds."""


def main(graph):
    commands = graph.record(Twist, "cmd_vel")
    nodes = {
        "select_target": graph.start("select_target"),
        "detection_bridge": graph.start("detection_bridge"),
        "follow_node": graph.start("follow_node", remap={"targets": "tracker/targets"}),
        "tracker_node": graph.start("tracker_node", {"initial_box": list(FIRST_BOX), "target_height": 0.5}),
    }
    graph.spin(START_UP)
    camera = graph.start("camera_node")
    graph.wait_until(lambda: commands and commands[-1].linear.x > 0, "the robot to drive")

    print_row("Event", "Seconds", "Exit status")
    camera.kill()
    started = time.monotonic()
    graph.wait_until(lambda: commands[-1] == Twist(), "the robot to stop")
    print_row("Camera killed, until a zero command", time.monotonic() - started, "")

    nodes = {"camera_node": graph.start("camera_node")} | nodes
    graph.spin(START_UP)
    for name, node in nodes.items():
        if node.poll() is None:
            started, status = time.monotonic(), node.interrupt()
            print_row(f"Ctrl-C to {name}", time.monotonic() - started, status)


if __name__ == "__main__":
    with graphs() as new_graph, new_graph() as graph:
        main(graph)
