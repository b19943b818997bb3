"""A step's settings, in a stack or in Adjust Last Operation."""

from typing import Any

import bpy

from ...steps.scripted import CUSTOM, ScriptStep
from ...steps.settings import Setting, settings_of
from ...steps.step import Step
from .. import parameters
from ..properties import SHOWN, read_step

_DRAWN_APART = ("enabled", "preset", "script", "text", "parameters")
_IN_FILE = {"material": "materials", "image": "images", "curve": "objects"}
_LISTS = {
    "uv_map": "uv_layers",
    "color": "color_attributes",
    "attribute": "attributes",
    "output": "attributes",
}


def draw_settings(
    layout: Any,
    kind: type[Step],
    holder: Any,
    obj: Any,
    index: int | None,
    fixed: dict[str, Any] | None = None,
) -> None:
    """Draw the main settings, and the others in a panel that starts closed.

    `index` is the step's place in the stack, or None for an operator.
    """
    step = read_step(kind, holder, fixed)
    shown = [
        each
        for each in settings_of(kind)
        if each.name not in _DRAWN_APART and hasattr(holder, each.name) and each.applies(step)
    ]
    column = layout.column()
    for each in shown:
        if not each.advanced:
            draw_setting(column, each, holder, obj)
    if issubclass(kind, ScriptStep):
        _draw_script(column, step, holder, index)
    header, body = layout.panel(f"texel_stack.{kind.type}.{index}.more", default_closed=True)
    in_use = sum(_is_changed(each, holder) for each in shown if each.advanced)
    header.label(text=f"More ({in_use} set)" if in_use else "More")
    if body:
        column = body.column()
        for each in shown:
            if each.advanced:
                draw_setting(column, each, holder, obj)


def _draw_script(layout: Any, step: Any, holder: Any, index: int | None) -> None:
    column = layout.column(align=True)
    column.label(text="Script")
    row = column.row(align=True)
    row.prop(holder, "preset", text="")
    if index is not None:
        row.operator("texel_stack.edit_script", text="", icon="GREASEPENCIL").index = index
    if step.preset == CUSTOM:
        if "\n" in step.script and not step.text:
            column.box().label(text=f"{len(step.script.splitlines())} lines", icon="TEXT")
        elif not step.text:
            column.prop(holder, "script", text="", placeholder=step.example)
        column.prop_search(
            holder, "text", bpy.data, "texts", text="" if index is not None else "Text Block"
        )
    if step.program:
        parameters.draw(layout.column(), holder.parameters, step.program.parameters)
        if "hidden_offset" in step.program.entries:
            layout.operator_menu_enum("texel_stack.copy_decoder", "language", icon="COPYDOWN")


def draw_setting(layout: Any, each: Setting, holder: Any, obj: Any) -> None:
    """Labels go above wide fields, since the sidebar is too narrow to have them beside."""
    if isinstance(each.default, bool | int | float) and each.unit != "density":
        layout.prop(holder, each.name)
        return
    column = layout.column(align=True)
    column.label(text=each.label)
    row = column.row(align=True)
    if each.unit == "density":
        row.prop(holder, each.name + SHOWN, text="")
        row.prop(bpy.context.scene, "texel_stack_density_unit", text="")
    elif each.choices:
        fits = len("".join(each.choices)) + 3 * len(each.choices) <= 27
        row.prop(holder, each.name, **({"expand": True} if fits else {"text": ""}))
    elif each.lookup and (names := _names(each, obj)):
        # Nodes can make materials and attributes that no list here knows of.
        row.prop_search(holder, each.name, *names, text="", results_are_suggestions=True)
    else:
        row.prop(holder, each.name, text="")


def _names(each: Setting, obj: Any) -> tuple[Any, str] | None:
    if each.lookup in _IN_FILE:
        return bpy.data, _IN_FILE[each.lookup]
    if obj is None or obj.type != "MESH":
        return None
    return obj.data, _LISTS[each.lookup or ""]


def _is_changed(each: Setting, holder: Any) -> bool:
    value, definition = getattr(holder, each.name), holder.bl_rna.properties.get(each.name)
    if each.default is None:
        return definition is not None and tuple(value) != tuple(definition.default_array)
    return bool(value != each.default)
