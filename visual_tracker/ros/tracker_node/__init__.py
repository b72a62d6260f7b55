"""tracker_node: follows chosen targets in a camera's frames."""
