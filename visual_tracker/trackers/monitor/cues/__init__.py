"""Each cue reads a place and gives a few named terms, which are higher for the target. `evidence` weighs them."""
