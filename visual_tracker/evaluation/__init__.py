"""Scoring and timing trackers: ground truth, protocols, metrics and reports."""
