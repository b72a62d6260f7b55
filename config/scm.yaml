# Chooses the scm tracker, with its settings at their defaults. docs/trackers.md says when to pick it.
/**:
  ros__parameters:
    tracker: scm
    scm:
      watch: true           # Detect interference and loss. Off is faster, but a wrong box is then claimed too.
      search: false         # Search the whole frame for a lost target, and start again on it. Needs watch.
      particles: 210        # Candidates in each frame. More is steadier and slower.
      motion: 0.3           # The candidates' spread, in target sizes. Larger follows faster motion.
      update_interval: 4    # Frames between updates of the model. Fewer adapts sooner.
      seed: 0               # Seeds the random numbers. The same seed gives the same boxes.
      discriminative: true  # Score with the classifier, SDC.
      generative: true      # Score with the model of patches, SGM.
      cascade: true         # Rule most candidates out cheaply. Off scores all in full, many times slower.
