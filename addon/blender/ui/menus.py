"""Our menus, and their entries in Blender's. Operator search finds what is in a menu."""

from typing import Any

import bpy

from ...generators import GENERATORS
from ...stack.recipe import PRESETS
from ...steps import STEPS
from ...steps.settings import title
from ..carrier import OBJECT_TYPES
from ..operators.export import FORMATS

_TOOLS = (
    ("get_density", "pick_density", "scale_density"),
    ("select_by_density", "select_by_size", "select_by_fault", "select_by_material"),
    ("seams_to_attribute", "attribute_to_seams", "uv_borders_to_sharp"),
)


class PresetMenu(bpy.types.Menu):
    """Give the object a Texel Stack"""

    bl_idname = "TEXEL_STACK_MT_presets"
    bl_label = "Texel Stack"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: Any) -> None:
        _draw_presets(self.layout, append=False)


class AppendMenu(bpy.types.Menu):
    """Put a preset below the steps that are there"""

    bl_idname = "TEXEL_STACK_MT_append"
    bl_label = "Add Preset's Steps"

    def draw(self, context: Any) -> None:
        _draw_presets(self.layout, append=True)


class StackMenu(bpy.types.Menu):
    """Presets, recipes, and what can be done with the whole stack"""

    bl_idname = "TEXEL_STACK_MT_stack"
    bl_label = "Stack"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.menu_contents(PresetMenu.bl_idname)
        layout.menu(AppendMenu.bl_idname, icon="ADD")
        layout.separator()
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("texel_stack.load_recipe", text="Load Recipe...", icon="FILEBROWSER")
        layout.operator("texel_stack.save_recipe", text="Save Recipe...", icon="FILE_TICK")
        layout.separator()
        layout.operator("texel_stack.copy_to_selected", icon="COPYDOWN")
        layout.operator_menu_enum("texel_stack.share_atlas", "source", icon="PACKAGE")
        layout.separator()
        layout.operator("texel_stack.apply", icon="CHECKMARK")
        layout.operator("texel_stack.apply_selected")
        layout.operator("texel_stack.remove_stack", icon="X")
        layout.operator("texel_stack.remove_selected")


class ToolMenu(bpy.types.Menu):
    """Run one step on the selection"""

    bl_idname = "TEXEL_STACK_MT_tools"
    bl_label = "Texel Stack"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        for kind in STEPS.values():
            layout.operator("texel_stack." + kind.operator, icon=kind.icon)
        for group in _TOOLS:
            layout.separator()
            for name in group:
                layout.operator("texel_stack." + name)
        layout.separator()
        layout.menu(StackMenu.bl_idname)


class AddMenu(bpy.types.Menu):
    """Game meshes that come with their stack"""

    bl_idname = "TEXEL_STACK_MT_add"
    bl_label = "Texel Stack"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_REGION_WIN"
        for kind in GENERATORS:
            layout.operator("texel_stack." + kind.operator, text=kind.label, icon=kind.icon)


def _draw_presets(layout: Any, append: bool) -> None:
    for name in PRESETS:
        button = layout.operator("texel_stack.use_preset", text=title(name), icon="PRESET")
        button.preset, button.append = name, append


def _add_entry(menu: Any, context: Any) -> None:
    menu.layout.separator()
    menu.layout.menu(AddMenu.bl_idname, icon="UV")


def _tools_entry(menu: Any, context: Any) -> None:
    menu.layout.separator()
    menu.layout.menu(ToolMenu.bl_idname)


def _modifier_entry(menu: Any, context: Any) -> None:
    if context.object and context.object.type in OBJECT_TYPES:
        menu.layout.menu(PresetMenu.bl_idname, icon="UV")


def _export_entry(menu: Any, context: Any) -> None:
    for suffix, label in FORMATS.items():
        menu.layout.operator("texel_stack.export_" + suffix, text=f"{label} (Texel Stack)")


CLASSES = (PresetMenu, AppendMenu, StackMenu, ToolMenu, AddMenu)
_ENTRIES = (
    ("VIEW3D_MT_mesh_add", _add_entry),
    ("VIEW3D_MT_object", _tools_entry),
    ("VIEW3D_MT_uv_map", _tools_entry),
    ("IMAGE_MT_uvs", _tools_entry),
    ("OBJECT_MT_modifier_add", _modifier_entry),
    ("TOPBAR_MT_file_export", _export_entry),
)


def register() -> None:
    """Add our entries to Blender's menus."""
    for menu, entry in _ENTRIES:
        getattr(bpy.types, menu).append(entry)


def unregister() -> None:
    """Take them out again."""
    for menu, entry in _ENTRIES:
        getattr(bpy.types, menu).remove(entry)
