"""Blender's context. Its members may be None only where none of our code runs."""

from typing import Any

import bpy


def view_layer() -> Any:
    """The view layer being edited."""
    return bpy.context.view_layer


def scene() -> Any:
    """The scene being edited."""
    return bpy.context.scene


def is_rendering() -> bool:
    """Whether a render is running on its own thread."""
    return bpy.app.is_job_running("RENDER")
