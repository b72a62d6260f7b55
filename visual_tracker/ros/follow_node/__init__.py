"""follow_node: an example controller. Its control law is in ros/steering.py."""
