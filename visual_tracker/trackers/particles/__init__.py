"""The trackers that score random candidates."""
