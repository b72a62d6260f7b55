rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 200000000
  files:
  - duration:
      nanoseconds: 200000000
    message_count: 14
    path: results.db3
    starting_time:
      nanoseconds_since_epoch: 1700000000123456789
  message_count: 14
  relative_file_paths:
  - results.db3
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1700000000123456789
  storage_identifier: sqlite3
  topics_with_message_count:
  - message_count: 7
    topic_metadata:
      name: /tracker/targets
      offered_qos_profiles: ''
      serialization_format: cdr
      type: visual_tracker/msg/TargetBoxArray
      type_description_hash: 
        RIHS01_7aff0c56d298d5e0f6e97683fdd869a208a0de1c0aa24933114150f772536bf0
  - message_count: 7
    topic_metadata:
      name: /tracker/interference
      offered_qos_profiles: ''
      serialization_format: cdr
      type: visual_tracker/msg/InterferenceStatusArray
      type_description_hash: 
        RIHS01_03d45b9c3c564707e26ba157e02b6100a024487407670bde48854baa7e3dc63d
  version: 8
