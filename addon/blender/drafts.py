"""Quick results while the user drags, and making sure that they never stay."""

import time
from typing import Any

import bpy

from . import context, deferred
from .properties import has_stack, read_recipe
from .upkeep import state_of

_DRAGS = ("TRANSFORM_OT", "SCULPT_OT", "MESH_OT", "GIZMOGROUP_OT", "PAINT_OT")
_PAUSE = 0.2  # seconds without an edit that end a slider's drag
_last_edit = -_PAUSE


def is_dragging() -> bool:
    """Whether more edits are on their way. A slider's drag shows only in how fast they come."""
    manager: Any = bpy.context.window_manager
    return time.monotonic() - _last_edit < _PAUSE or any(
        window.screen.is_animation_playing
        or any(operator.bl_idname.startswith(_DRAGS) for operator in window.modal_operators)
        for window in manager.windows
    )


def note_edit(drafted: bool) -> None:
    """Record that the user's edit has just been shown."""
    global _last_edit
    _last_edit = time.monotonic()
    if drafted:
        deferred.when(lambda: not is_dragging(), _finish_in_window)


def drafted() -> list[Any]:
    """The objects that show a draft."""
    return [obj for obj in bpy.data.objects if has_stack(obj) and state_of(obj).draft]


def finish() -> None:
    """Replace every draft now. The update has Python beneath it, so it makes no new ones."""
    if objects := drafted():
        for obj in objects:
            obj.update_tag(refresh={"DATA"})
        context.view_layer().update()


def _finish_in_window() -> None:
    if not any(read_recipe(obj).lengthy for obj in drafted()):
        finish()
        return
    manager: Any = bpy.context.window_manager
    operators: Any = bpy.ops
    with bpy.context.temp_override(window=manager.windows[0]):
        operators.texel_stack.finish("INVOKE_DEFAULT")
