"""camera_node: publishes a camera, a stream, a video, an image folder or the demo scene."""
