"""A detector's messages. This needs ROS."""

from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesis, ObjectHypothesisWithPose


def detections_message(header, seen):
    """`seen` is rows of class, score and Box."""
    message = Detection2DArray(header=header)
    for class_id, score, box in seen:
        guess = ObjectHypothesisWithPose(hypothesis=ObjectHypothesis(class_id=class_id, score=score))
        detection = Detection2D(results=[guess])
        detection.bbox.center.position.x, detection.bbox.center.position.y = map(float, box.centre)
        detection.bbox.size_x, detection.bbox.size_y = float(box.width), float(box.height)
        message.detections.append(detection)
    return message
