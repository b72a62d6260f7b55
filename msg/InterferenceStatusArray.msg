# The interference on every target in one frame.

std_msgs/Header header         # the frame's own stamp and optical frame
InterferenceStatus[] statuses  # one for each target
