"""Showing results without touching the scene: overlays, and the panel's summary."""
