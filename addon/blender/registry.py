"""What the add-on registers, in order."""

from typing import Any

import bpy

from ..kernels.arrays import keep_freed_memory
from . import live, properties
from .operators import (
    density,
    edges,
    export,
    generate,
    lengthy,
    one_shot,
    recipes,
    scripts,
    select,
    stack,
)
from .preview import overlays
from .ui import export as export_panel
from .ui import menus, panel, preferences, tools
from .upkeep import steps_changed

_OPERATORS = (stack, recipes, scripts, one_shot, density, edges, select, lengthy, export, generate)
_CLASSES: tuple[Any, ...] = (
    *properties.CLASSES,
    overlays.TexelStackPreview,
    *(each for module in _OPERATORS for each in module.CLASSES),
    *menus.CLASSES,
    panel.StackPanel,
    *tools.CLASSES,
    export_panel.ExportPanel,
    preferences.TexelStackPreferences,
)
# A scene's are saved with the file, and the window manager's are not.
_SETTINGS = (
    (bpy.types.Scene, "texel_stack_export", export.TexelStackExport),
    (bpy.types.Scene, "texel_stack_density", density.TexelStackDensity),
    (bpy.types.WindowManager, "texel_stack_measured", density.TexelStackMeasured),
    (bpy.types.WindowManager, "texel_stack_preview", overlays.TexelStackPreview),
)


def register() -> None:
    """Register classes, properties, menu entries and handlers."""
    keep_freed_memory()
    for each in _CLASSES:
        bpy.utils.register_class(each)
    properties.register(steps_changed)
    for owner, name, group in _SETTINGS:
        setattr(owner, name, bpy.props.PointerProperty(type=group))
    menus.register()
    live.register()
    overlays.register()


def unregister() -> None:
    """Undo `register`, in reverse."""
    overlays.unregister()
    live.unregister()
    menus.unregister()
    for owner, name, _ in _SETTINGS:
        delattr(owner, name)
    properties.unregister()
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
