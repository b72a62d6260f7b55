# The tracker node's parameters, at their defaults. docs/parameters.md describes them, and each tracker's settings.
# `/**` matches any node name and namespace; under another key, ROS ignores the file without a word.
/**:
  ros__parameters:
    # tracker: kcf                        # fusion if absent; its settings go under its name:
    # kcf:
    #   watch: true
    # initial_box: "70,150,78,72"         # x,y,width,height in the first frame
    # target_file: ~/.ros/followed.target # resume with the same target after a restart
    # intensity_range: "0,4095"           # for 16-bit cameras; taken from the first frame if absent
    image_transport: raw                  # or compressed
    depth_transport: raw                  # or compressedDepth
    reliability: auto                     # or reliable, best_effort
    image_geometry: auto                  # or raw, rectified
    frame_timeout: 0.5                    # seconds without a frame until every target is LOST
    target_height: 0.0                    # metres; gives a range without a depth camera
    depth_tolerance: 0.1                  # seconds between the stamps of a frame and its depth image
    world_frame: odom                     # for ~/odometry and the targets' frames
    freeze_after: 0.3                     # seconds that a live picture may repeat until every target is LOST
    use_arrival_time: false               # true for a camera whose stamps are off
    clicks: unless_seen                   # or always, never
    max_targets: 16
    autostart: true                       # false under a lifecycle manager
