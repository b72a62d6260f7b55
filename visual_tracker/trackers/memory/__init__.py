"""A target that outlives its tracker: pictures of it, their file, and finding it again from them."""
