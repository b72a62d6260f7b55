import math

from vision_msgs.msg import Detection2DArray

from support.detector import detections_message
from support.photo_stage import START, render
from support.tracker_rig import ON_START, Rig, header, is_on
from visual_tracker.vision.boxes import Box


def test_a_detectors_nonsense_is_named_and_does_no_harm(graph):
    rig = Rig(graph, ON_START)
    detector = rig.connect(Detection2DArray, "detections")
    rig.show(render(START))
    detector.publish(detections_message(header(1), [("cup", 0.9, START)]))
    graph.wait_for_log(rig.node, "they need their image's stamp")
    detector.publish(detections_message(header(rig.stamp_ns), [("cup", 0.9, START)] * 400))
    graph.wait_for_log(rig.node, "raise the detector's threshold")
    seen = [("cup", 0.9, START), ("cup", math.nan, START), ("cup", 1.0, Box(math.nan, 0, -5, math.inf))]
    for _ in range(5):
        detector.publish(detections_message(header(rig.stamp_ns), seen))
        graph.await_delivery(detector)
        assert is_on(rig.show(render(START)).targets[0], START)
    assert "Cannot follow" not in rig.node.log
