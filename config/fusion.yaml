# Chooses the fusion tracker, with its settings at their defaults. docs/trackers.md says when to pick it.
/**:
  ros__parameters:
    tracker: fusion
    fusion:
      cells: 32           # HOG cells along the searched window. More is finer and slower.
      colour_weight: 0.6  # The say of colour, beside the filter's 1, in where the target is.
      follow_shape: true  # Follow the target's aspect ratio and angle, as well as its size.
      search: true        # Search the whole frame for a lost target. Off waits for it where it vanished.
      model_dir: ""       # A folder with NanoTrack's weights, to run that network too. Needs ONNX Runtime.
