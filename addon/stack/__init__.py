"""Recipes and their evaluation, on plain arrays."""
