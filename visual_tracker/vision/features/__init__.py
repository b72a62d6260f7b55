"""What is measured in a patch: gradients, colour, texture and superpixels."""
