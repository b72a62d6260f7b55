"""OTB's Jogging-1, in which a runner passes behind a pole, through camera_node and tracker_node."""

import numpy as np
from lifecycle_msgs.srv import GetState
from visual_tracker.msg import InterferenceStatusArray, TargetBox, TargetBoxArray

from support.hooks import LOCKSTEP, running_first
from support.tracker_rig import box_of
from visual_tracker.vision.boxes import overlap

AT_THE_POLE = range(62, 86)
AFTERWARDS = 100


def test_the_runner_is_occluded_at_the_pole_and_kept_afterwards(graph, sequences, tmp_path):
    clip = sequences / "otb/Jogging-1"
    truth = np.loadtxt(clip / "groundtruth_rect.txt")
    results = graph.record(TargetBoxArray, "tracker/targets")
    statuses = graph.record(InterferenceStatusArray, "tracker/interference")
    graph.start("tracker_node", {"initial_box": truth[0].tolist(), "frame_timeout": 60})
    graph.call(GetState, "tracker/get_state")  # an answer shows that each has discovered the other
    graph.start("camera_node", {"source": str(clip / "video.mp4")}, environment=running_first(LOCKSTEP, tmp_path))
    for count in range(1, len(truth) + 1):
        graph.wait_until(lambda count=count: min(len(results), len(statuses)) >= count, "an answer to every frame")

    pairs = zip((boxes.targets[0] for boxes in results), truth, strict=True)
    kept = [target.state != TargetBox.LOST and overlap(box_of(target), box) > 0.5 for target, box in pairs]
    assert any(statuses[place].statuses[0].occlusion for place in AT_THE_POLE)
    assert np.mean(kept[AFTERWARDS:]) > 0.9
