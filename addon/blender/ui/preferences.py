"""The add-on's preferences."""

from typing import Any

import bpy

from ..assets import LIBRARY, PACKAGE


class TexelStackPreferences(bpy.types.AddonPreferences):
    """One button."""

    bl_idname = PACKAGE

    def draw(self, context: Any) -> None:
        """Blender's way in."""
        added = LIBRARY in context.preferences.filepaths.asset_libraries
        self.layout.operator(
            "texel_stack.add_asset_library",
            text="Update Asset Library" if added else "Add Asset Library",
            icon="ASSET_MANAGER",
        )
        self.layout.label(
            text="Drag a preset from the Asset Browser onto an object to give it that stack."
        )
