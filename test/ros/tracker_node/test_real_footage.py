"""OTB's Jogging-1, in which a runner passes behind a pole, through camera_node and tracker_node."""

import numpy as np
from lifecycle_msgs.srv import GetState
from sensor_msgs.msg import Image
from visual_tracker.msg import InterferenceStatusArray, TargetBox, TargetBoxArray

from visual_tracker.media.decoding import stamp_ns
from visual_tracker.ros.common.large_frames import profile_environment
from visual_tracker.vision.boxes import overlap

AT_THE_POLE = range(62, 86)
AFTERWARDS = 100


def test_the_runner_is_occluded_at_the_pole_and_kept_afterwards(graph, sequences):
    clip = sequences / "otb/Jogging-1"
    truth = np.loadtxt(clip / "groundtruth_rect.txt")
    results = graph.record(TargetBoxArray, "tracker/targets")
    statuses = graph.record(InterferenceStatusArray, "tracker/interference")
    graph.start("tracker_node", {"initial_box": truth[0].tolist(), "frame_timeout": 60})
    graph.call(GetState, "tracker/get_state")  # an answer shows that each has discovered the other
    parameters = {"source": str(clip / "video.mp4"), "subscribers": 2}
    camera = graph.start("camera_node", parameters, environment=profile_environment(say=print))
    frames = graph.record_from_first(Image, "image")
    graph.wait_until(
        lambda: camera.poll() == 0 and results and results[-1].header == frames[-1].header, "the last frame"
    )

    assert len(frames) == len(truth)
    index = {stamp_ns(frame): place for place, frame in enumerate(frames)}
    targets = {index[stamp_ns(boxes)]: boxes.targets[0] for boxes in results}
    occluded = [index[stamp_ns(array)] for array in statuses if array.statuses[0].occlusion]
    kept = [
        target.state != TargetBox.LOST
        and overlap((target.x, target.y, target.width, target.height), truth[place]) > 0.5
        for place, target in targets.items()
        if place >= AFTERWARDS
    ]
    print(f"answered {len(targets)} of {len(truth)}, occluded in {occluded}, kept in {np.mean(kept):.1%} afterwards")
    # How many of the rest are answered depends on how busy the machine is, so that is reported and not asserted.
    assert 0 in targets
    assert set(occluded) & set(AT_THE_POLE)
    assert np.mean(kept) > 0.9
