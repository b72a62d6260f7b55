# Chooses the rcfmsv tracker, with its settings at their defaults. docs/trackers.md says when to pick it.
/**:
  ros__parameters:
    tracker: rcfmsv
    rcfmsv:
      watch: true          # Detect interference and loss. Off is faster, but a wrong box is then claimed too.
      search: false        # Search the whole frame for a lost target, and start again on it. Needs watch.
      dmmsv: true          # Keep frames with interference out of the model. Off learns from every frame.
      lmmsv: true          # Locate with all three views. Off uses the medium one alone.
      cells: 32            # HOG cells along the large view. More is finer and slower.
      learning_rate: 0.04  # The share of the model that every second frame replaces.
