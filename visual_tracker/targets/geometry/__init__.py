"""From a box to a bearing and a range: the lens, depth, and the target's size."""
