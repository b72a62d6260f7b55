# One target in one frame. NaN marks what is unknown.

uint8 LOST=0                  # not seen, and the box is a prediction; zero, so that a blank message is safe
uint8 INTERFERED=1            # disturbed, but at least part of it is seen in this frame
uint8 TRACKING=2              # seen and undisturbed

uint32 id                     # from 1, never reused
uint8 state                   # LOST, INTERFERED or TRACKING
float32 confidence            # 0 to 1: the chance that the box overlaps the target by more than 0.5

float32 x                     # pixels from the image's left edge to the box's
float32 y                     # pixels from the image's top edge down to the box's
float32 width                 # pixels
float32 height                # pixels
float32 velocity_x            # of the centre, pixels a second, right positive
float32 velocity_y            # of the centre, pixels a second, down positive
bool truncated                # the image's edge cuts the target
float32 time_since_seen       # seconds; 0 while it is seen

float32 yaw                   # radians from the optical axis, left positive
float32 pitch                 # radians from the optical axis, down positive, as in REP 103
float32 yaw_rate              # radians a second, left positive, as the camera sees it, its own turning included
float32 pitch_rate            # radians a second, down positive, likewise
float32 range                 # metres from the camera, in a straight line
geometry_msgs/Point position  # metres in the header's optical frame: x right, y down, z forward
