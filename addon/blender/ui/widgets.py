"""What the panels share."""

import textwrap
from typing import Any

import bpy

_LETTER_WIDTH, _INDENT = 6.2, 75  # pixels, at a UI scale of 1


class SidebarPanel(bpy.types.Panel):
    """A panel in our tab of the 3D View."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Texel Stack"


def paragraph(layout: Any, text: str, icon: str, alert: bool = False, narrower: int = 0) -> None:
    """Blender's labels do not wrap."""
    context: Any = bpy.context
    width = context.region.width / context.preferences.system.ui_scale - narrower
    column = layout.column(align=True)
    column.alert, column.scale_y = alert, 0.85
    for number, line in enumerate(
        textwrap.wrap(text, max(int((width - _INDENT) / _LETTER_WIDTH), 12))
    ):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def figures(layout: Any, rows: dict[str, str]) -> None:
    """Names on the left, and values on the right."""
    column = layout.column(align=True)
    column.scale_y = 0.85
    for name, value in rows.items():
        row = column.row()
        row.label(text=name)
        right = row.row()
        right.alignment = "RIGHT"
        right.label(text=value, translate=False)
