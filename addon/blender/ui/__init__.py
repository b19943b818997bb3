"""Panels and menus. Drawing computes nothing."""

from . import menus, panel

CLASSES = (*menus.CLASSES, panel.StackPanel)
