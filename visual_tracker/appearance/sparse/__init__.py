"""SCM's models: a sparse classifier, a sparse model of patches, and their product."""
