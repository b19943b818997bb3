"""Panels and menus. Drawing computes nothing."""

from . import export, menus, panel

CLASSES = (*menus.CLASSES, panel.StackPanel, export.ExportPanel)
