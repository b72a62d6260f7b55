"""PMLT's model: an extreme learning machine that is trained on pairs."""
