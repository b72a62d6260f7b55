"""What a robot needs around trackers, without ROS: ids, time, history, bearing and range.

targets, geometry = TargetSet("kcf"), Geometry(target_height=1.7)
targets.select((x, y, width, height))
geometry.set_camera(camera_info)
snapshot = geometry.locate(targets.update(image, stamp_ns))
"""

from visual_tracker.targets.geometry.places import Geometry
from visual_tracker.targets.snapshot import Place, Sighting, Snapshot
from visual_tracker.targets.target_set import TargetSet

__all__ = ["Geometry", "Place", "Sighting", "Snapshot", "TargetSet"]
