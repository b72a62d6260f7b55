"""The node's memory and CPU time over a long run. In every 100 frames a target is selected, hidden, and shown again.

The control is the CPU time of this script, whose work is constant: if it rises too, the computer has slowed.

scripts/with-ros python3 benchmarks/node_soak.py
"""

import time

import numpy as np
from node_bench import cpu_seconds, graphs, new_parser, print_row, raw_messages, resident_megabytes
from sensor_msgs.msg import CameraInfo
from visual_tracker.msg import TargetBox

from support.photo_stage import render, swaying
from support.tracker_rig import Rig, camera_info, is_on

ROUND = 100
HIDDEN = range(50, 70)
PIECES = 10
WARM_UP_ROUNDS = 3
"""The history of frames fills during these."""


def play_round(rig, frames, boxes):
    """Whether the target was lost while hidden, and whether it was found again."""
    rig.results.clear()
    rig.interference.clear()
    rig.show(frames[0])
    assert rig.select(boxes[0]).success
    targets = [None] + [rig.show(frame).targets[0] for frame in frames[1:]]
    return targets[HIDDEN[-1]].state == TargetBox.LOST, is_on(targets[-1], boxes[-1])


def main():
    parser = new_parser(__doc__)
    parser.add_argument("--frames", type=int, default=100_000)
    parser.add_argument("--pause", action="store_true", help="wait for Enter before each tenth of the run")
    options = parser.parse_args()
    boxes = [swaying(index, reach=100, period=ROUND) for index in range(ROUND)]
    frames = raw_messages(render(None if index in HIDDEN else box) for index, box in enumerate(boxes))
    rounds = max(options.frames // ROUND // PIECES, 1)
    with graphs() as new_graph, new_graph() as graph:
        rig = Rig(graph, {"tracker": options.tracker, "target_height": 1.0})
        rig.connect(CameraInfo, "camera_info").publish(camera_info())
        for _ in range(WARM_UP_ROUNDS):
            play_round(rig, frames, boxes)
        print_row("Frames", "Selections", "Losses", "Found again", "Memory (MB)", "CPU a frame (ms)", "Control (ms)")
        print_row(0, 0, 0, 0, resident_megabytes(rig.node), "", "")
        outcomes = []
        for _ in range(PIECES):
            if options.pause:
                input()
            before = np.array([cpu_seconds(rig.node), time.process_time()])
            outcomes += [play_round(rig, frames, boxes) for _ in range(rounds)]
            costs = 1000 * ([cpu_seconds(rig.node), time.process_time()] - before) / (rounds * ROUND)
            counts = len(outcomes) * ROUND, len(outcomes), *map(sum, zip(*outcomes, strict=True))
            print_row(*counts, resident_megabytes(rig.node), *(f"{cost:.2f}" for cost in costs))


if __name__ == "__main__":
    main()
