"""Ground truth: the layouts of datasets, and annotation files."""
