"""Laying cut surfaces flat."""
