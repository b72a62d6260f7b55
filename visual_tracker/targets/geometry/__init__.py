"""From a box to a bearing, a range and a place in the world: the lens, depth, size, transforms and a filter."""
