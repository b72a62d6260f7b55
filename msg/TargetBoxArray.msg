# Every target in one frame.

std_msgs/Header header  # the frame's own stamp and optical frame
uint32 image_width      # pixels
uint32 image_height     # pixels
uint32 primary_id       # the target to steer by; 0 for none; only a request changes it
TargetBox[] targets     # empty with no target
