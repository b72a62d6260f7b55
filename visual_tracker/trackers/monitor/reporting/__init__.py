"""What a result says besides its box: its state, its confidence, and what disturbs the target."""
