"""Panels and menus. Drawing computes nothing."""
