"""A stream's time, its recent frames, and how well they arrive."""
