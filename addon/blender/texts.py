"""Following the Text blocks that hold scripts. Blender announces no edit of one."""

from typing import Any

import bpy

from . import deferred
from .properties import has_stack, stack_of
from .upkeep import steps_changed

_seen: dict[int, str] = {}  # by session_uid
_handles: list[Any] = []


def follow() -> None:
    """Have the stacks evaluated whose Text blocks have changed."""
    if edited := _edited():
        _seen.update((text.session_uid, text.as_string()) for text in edited)
        for obj in filter(has_stack, bpy.data.objects):
            if any(getattr(slot.settings, "text", None) in edited for slot in stack_of(obj).steps):
                steps_changed(obj)


def forget() -> None:
    """Take every Text block for new."""
    _seen.clear()


def _edited() -> list[Any]:
    used = (text for text in bpy.data.texts if text.users > text.use_fake_user)
    return [text for text in used if _seen.get(text.session_uid) != text.as_string()]


def _on_redraw() -> None:
    if _edited():
        deferred.when(lambda: True, follow)


def register() -> None:
    """Look whenever a Text Editor redraws."""
    _handles.append(
        bpy.types.SpaceTextEditor.draw_handler_add(_on_redraw, (), "WINDOW", "POST_PIXEL")
    )


def unregister() -> None:
    """Stop looking."""
    bpy.types.SpaceTextEditor.draw_handler_remove(_handles.pop(), "WINDOW")
    forget()
