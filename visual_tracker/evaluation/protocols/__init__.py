"""The ways in which trackers are run over footage."""
