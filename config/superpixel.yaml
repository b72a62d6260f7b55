# Chooses the superpixel tracker, with its settings at their defaults. docs/trackers.md says when to pick it.
/**:
  ros__parameters:
    tracker: superpixel
    superpixel:
      watch: true           # Detect interference and loss. Off is faster, but a wrong box is then claimed too.
      search: false         # Search the whole frame for a lost target, and start again on it. Needs watch.
      particles: 300        # Candidates scored in each frame. More is steadier and slower.
      motion: 0.3           # The candidates' spread, in target sizes. Larger follows faster motion.
      update_interval: 4    # Frames between updates of the model. Fewer adapts sooner.
      seed: 0               # Seeds the random numbers. The same seed gives the same boxes.
      superpixels: 6        # Superpixels that the coarse step keeps; 0 samples only near the last box.
      region: 5.0           # The coarse step's region, in target sizes; the whole frame in doubt.
