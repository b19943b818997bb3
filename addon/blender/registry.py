"""What the add-on registers, in order."""

import bpy

from . import live, properties
from .operators import CLASSES as OPERATORS
from .operators.export import TexelStackExport
from .ui import CLASSES as UI
from .ui import menus
from .upkeep import steps_changed

_CLASSES = (*properties.CLASSES, *OPERATORS, *UI)
_SCENE_SETTINGS = {"texel_stack_export": TexelStackExport}


def register() -> None:
    """Register classes, properties, menu entries and handlers."""
    for each in _CLASSES:
        bpy.utils.register_class(each)
    properties.register(steps_changed)
    for name, group in _SCENE_SETTINGS.items():
        setattr(bpy.types.Scene, name, bpy.props.PointerProperty(type=group))
    menus.register()
    live.register()


def unregister() -> None:
    """Undo `register`, in reverse."""
    live.unregister()
    menus.unregister()
    for name in _SCENE_SETTINGS:
        delattr(bpy.types.Scene, name)
    properties.unregister()
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
