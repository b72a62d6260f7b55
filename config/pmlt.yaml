# Chooses the pmlt tracker, with its settings at their defaults. docs/trackers.md says when to pick it.
/**:
  ros__parameters:
    tracker: pmlt
    pmlt:
      watch: true           # Detect interference and loss. Off is faster, but a wrong box is then claimed too.
      search: false         # Search the whole frame for a lost target, and start again on it. Needs watch.
      particles: 300        # Candidates scored in each frame. More is steadier and slower.
      motion: 0.3           # The candidates' spread, in target sizes. Larger follows faster motion.
      update_interval: 4    # Frames between updates of the model. Fewer adapts sooner.
      seed: 0               # Seeds the random numbers. The same seed gives the same boxes.
      nodes: 400            # Hidden nodes of the learning machine. More is finer and slower.
      target_pairs: 1.0     # The weight of target-target pairs; 0 leaves them out.
      memory: 0.98          # The share of its past that each update keeps; 1 never forgets.
