"""A detector's boxes, and their way to each target's tracker."""
