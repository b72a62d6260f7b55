"""detection_bridge: starts the tracker on a detector's box."""
