# Why a target is disturbed or lost. NaN marks what is unknown.

uint32 id                  # of the TargetBox that this describes
bool occlusion             # something covers the target
bool illumination          # the light on it has changed
bool large_motion          # it, or the camera, has jumped
bool out_of_view           # it is leaving the image, or has left
float32 occluded_fraction  # 0 to 1: the share of the target that is covered
float32[] view_scores      # how well each view matches, smallest view first; 1 is normal, less is worse
float32 duration           # seconds that the interference has lasted; 0 with none
