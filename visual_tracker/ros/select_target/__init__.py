"""select_target: a window in which to drag a box around the target."""
