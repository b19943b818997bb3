"""Geometry on plain arrays. Nothing here knows of Blender or of steps."""
