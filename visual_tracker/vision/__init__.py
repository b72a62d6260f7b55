"""Boxes, patches, features and the numerical routines that trackers are made of."""
