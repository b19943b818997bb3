"""What the add-on registers, in order."""

import bpy

from . import live, properties
from .operators import CLASSES as OPERATORS
from .ui import CLASSES as UI
from .ui import menus
from .upkeep import steps_changed

_CLASSES = (*properties.CLASSES, *OPERATORS, *UI)


def register() -> None:
    """Register classes, properties, menu entries and handlers."""
    for each in _CLASSES:
        bpy.utils.register_class(each)
    properties.register(steps_changed)
    menus.register()
    live.register()


def unregister() -> None:
    """Undo `register`, in reverse."""
    live.unregister()
    menus.unregister()
    properties.unregister()
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
