name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  colcon:
    strategy:
      fail-fast: false
      matrix:
        distribution: [humble, jazzy, lyrical]
    runs-on: ubuntu-latest
    container:
      image: ros:${{ matrix.distribution }}
      options: --shm-size 1g  # Docker's 64 MB holds only one process with config/fastdds.xml
    timeout-minutes: 45
    env:
      DEBIAN_FRONTEND: noninteractive
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/visual_tracker
      - name: Install the dependencies
        run: |
          apt-get update
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths src --ignore-src -y
      - name: Build
        run: |
          source /opt/ros/${{ matrix.distribution }}/setup.bash
          colcon build
      - name: Test
        run: |
          source install/setup.bash
          colcon test --event-handlers console_direct+ --return-code-on-test-failure

  wheels:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {lane: newest, python: "3.11"}
          - {lane: floor, python: "3.10"}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      VISUAL_TRACKER_LANE: ${{ matrix.lane }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends python3-cv-bridge xdotool xvfb
      - run: scripts/test
