"""The Export panel."""

from pathlib import PurePath
from typing import Any

from ..operators.export import FORMATS
from .widgets import SidebarPanel


class ExportPanel(SidebarPanel):
    """Buttons for the exporters."""

    bl_idname = "TEXEL_STACK_PT_export"
    bl_label = "Export"

    def draw(self, context: Any) -> None:
        """Blender's way in."""
        layout: Any = self.layout
        row = layout.row(align=True)
        for suffix, label in FORMATS.items():
            row.operator("texel_stack.export_" + suffix, text=label + "...", icon="EXPORT")
        if path := context.scene.texel_stack_export.filepath:
            layout.operator(
                "texel_stack.export_again",
                text=PurePath(path.lstrip("/")).name,
                icon="FILE_REFRESH",
                translate=False,
            )
