"""Models of how a target looks, each of which scores given boxes."""
