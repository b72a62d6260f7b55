"""What every tracker shares: the evidence, the decision to claim or admit, search and recovery."""
