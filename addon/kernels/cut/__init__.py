"""Where to cut a surface."""
