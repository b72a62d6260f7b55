"""Where frames come from: folders, videos and live cameras."""
