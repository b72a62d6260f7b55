"""Frames in and out: image decoding, videos, folders, bags, drawing and scripted scenes."""
