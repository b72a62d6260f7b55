"""NanoTrack, on weights that the user supplies. ONNX Runtime is imported only when they are loaded."""
