"""Random candidate boxes, and the search that draws them."""
