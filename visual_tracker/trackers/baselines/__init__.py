"""Other people's trackers, which ours are measured against."""
