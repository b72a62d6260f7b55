"""The nodes and their wiring. Only this folder imports rclpy or generated messages."""
