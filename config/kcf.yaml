# Chooses the kcf tracker, with its settings at their defaults. docs/trackers.md says when to pick it.
/**:
  ros__parameters:
    tracker: kcf
    kcf:
      watch: true          # Detect interference and loss. Off is faster, but a wrong box is then claimed too.
      search: false        # Search the whole frame for a lost target, and start again on it. Needs watch.
      window: 2.8          # The searched window, in target sizes. Larger follows faster motion.
      cells: 30            # HOG cells along the window. More is finer and slower.
      learning_rate: 0.04  # The share of the model that every second frame replaces.
