"""Buttons of the steps that run scripts."""

from pathlib import Path
from typing import Any

import bpy
from bpy import props

from ...errors import TexelStackError
from ...steps.scripted import CUSTOM, ScriptStep
from ..properties import read_recipe
from .base import Operator
from .stack import StepOperator

_SHADERS = Path(__file__).parents[2] / "presets" / "shaders"


class EditScript(StepOperator):
    """Open the script in a Text Editor. A preset becomes a copy that you can change"""

    bl_idname = "texel_stack.edit_script"
    bl_label = "Edit Script"

    def change(self, obj: Any, steps: Any) -> None:
        step, settings = read_recipe(obj).steps[self.index], steps[self.index].settings
        if not isinstance(step, ScriptStep):
            raise TexelStackError(f"{step.label} has no script")
        if step.preset != CUSTOM or settings.text is None:
            text = bpy.data.texts.new(step.type if step.preset == CUSTOM else step.preset)
            text.from_string(step.source)
            text.cursor_set(0)
            settings.text, settings.preset = text, CUSTOM
        if not bpy.app.background:
            _show(settings.text)


class CopyDecoder(Operator):
    """Copy the shader functions that read a hidden offset to the clipboard"""

    bl_idname = "texel_stack.copy_decoder"
    bl_label = "Copy Decoder"
    bl_options = {"INTERNAL"}

    language: props.EnumProperty(
        name="Language",
        items=[
            ("hlsl", "HLSL", "For Unity and Unreal"),
            ("glsl", "GLSL", ""),
            ("gdshaderinc", "Godot", ""),
        ],
    )

    def run(self, context: Any) -> None:
        context.window_manager.clipboard = (_SHADERS / f"hidden_offset.{self.language}").read_text(
            "utf-8"
        )
        self.report({"INFO"}, "Copied the decoders")


def _show(text: Any) -> None:
    """In a Text Editor that is open, or in one split off this area."""
    context: Any = bpy.context
    areas = [area for window in context.window_manager.windows for area in window.screen.areas]
    editor = next((area for area in areas if area.type == "TEXT_EDITOR"), None)
    if editor is None and context.area:
        bpy.ops.screen.area_split(direction="VERTICAL", factor=0.4)
        editor = next((area for area in context.screen.areas if area not in areas), None)
    if editor:
        editor.type = "TEXT_EDITOR"
        editor.spaces.active.text, editor.spaces.active.show_word_wrap = text, True


CLASSES = (EditScript, CopyDecoder)
