"""The panels of the daily tools, in the 3D View and in the UV Editor."""

from typing import Any

import bpy

from ...stack.measure import Density
from ...steps.settings import settings_of, title
from ...steps.texel_density import TexelDensity
from ..operators.select import FAULTS
from ..properties import in_users_unit
from .settings import draw_setting
from .widgets import SidebarPanel, figures

_PRESETS = (128, 256, 512, 1024, 2048, 4096)  # pixels per meter
_SETTINGS = {each.name: each for each in settings_of(TexelDensity)}


def _density(panel: Any, context: Any) -> None:
    layout, kept = panel.layout, context.scene.texel_stack_density
    for name in ("texture_size", "from_image", "density"):
        draw_setting(layout, _SETTINGS[name], kept, context.object)
    row = layout.row(align=True)
    row.operator("texel_stack.get_density", text="Get")
    row.operator("texel_stack.pick_density", text="Pick")
    row.operator("texel_stack.set_density", text="Set")
    _measured(layout, context.window_manager.texel_stack_measured, kept.density)

    header, body = layout.panel("texel_stack.density.presets", default_closed=True)
    header.label(text="Presets")
    if body:
        grid = body.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for density in _PRESETS:
            grid.operator("texel_stack.set_density", text=in_users_unit(density)).density = density
        for factor, text in ((0.5, "Half"), (2, "Double")):
            grid.operator("texel_stack.scale_density", text=text).factor = factor
    header, body = layout.panel("texel_stack.density.more", default_closed=True)
    header.label(text="More")
    if body:
        draw_setting(body, _SETTINGS["per_island"], kept, context.object)
        body.prop(kept, "whole_islands")
        for name in (
            "anchor",
            *["pivot"] * (kept.anchor == "point" and context.area.type == "VIEW_3D"),
            "uv_map",
        ):
            draw_setting(body, _SETTINGS[name], kept, context.object)


def _measured(layout: Any, last: Any, target: float) -> None:
    if not last.overall:
        return
    density = Density(*(getattr(last, name) for name in Density._fields))
    rows = {
        "Density": in_users_unit(density.overall),
        "Lowest Island": in_users_unit(density.lowest),
        "Highest Island": in_users_unit(density.highest),
        "U / V": f"{density.ratio:.3f}",
        "UV Space": f"{density.coverage:.1%}",
        "Size for Target": "{} x {}".format(*density.size_for(target)),
    }
    figures(layout.box(), rows)


def _select(panel: Any, context: Any) -> None:
    layout = panel.layout
    for label, operator, name, choices in (
        ("By Density", "select_by_density", "compare", ("below", "near", "above")),
        ("By Size", "select_by_size", "compare", ("below", "above")),
        ("By Fault", "select_by_fault", "fault", tuple(FAULTS)[:4]),
    ):
        column = layout.column(align=True)
        column.label(text=label)
        grid = column.grid_flow(
            row_major=True, columns=3 if len(choices) == 3 else 2, even_columns=True, align=True
        )
        for choice in choices:
            setattr(grid.operator("texel_stack." + operator, text=title(choice)), name, choice)
    layout.operator("texel_stack.select_by_material", text="By Active Material", icon="MATERIAL")


def _seams(panel: Any, context: Any) -> None:
    column = panel.layout.column(align=True)
    column.operator("texel_stack.seams_to_attribute")
    column.operator_menu_enum("texel_stack.attribute_to_seams", "source", text="Seams From")
    column.operator("texel_stack.uv_borders_to_sharp")


def _preview(panel: Any, context: Any) -> None:
    layout, chosen, obj = panel.layout, context.window_manager.texel_stack_preview, context.object
    if context.area.type == "IMAGE_EDITOR":
        layout.prop(chosen, "show_layout")
    else:
        layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True).prop(
            chosen, "mode", expand=True
        )
        if chosen.mode == "channel":
            layout.row().prop(chosen, "channel", expand=True)
        if chosen.mode in ("none", "channel"):
            return
    draw_setting(layout, _SETTINGS["uv_map"], chosen, obj)


def _panel(label: str, draw: Any, space: str, closed: bool) -> type:
    members = {
        "bl_idname": f"TEXEL_STACK_PT_{label}_{space}".replace(" ", "_"),
        "bl_label": label,
        "bl_space_type": space,
        "bl_options": {"DEFAULT_CLOSED"} if closed else set(),
        "draw": draw,
    }
    if space == "IMAGE_EDITOR":
        members["poll"] = classmethod(lambda _, context: context.space_data.mode == "UV")
    return type(label, (SidebarPanel,), members)


CLASSES: tuple[type[bpy.types.Panel], ...] = tuple(
    _panel(label, draw, space, closed=space == "VIEW_3D" and draw is not _preview)
    for space in ("VIEW_3D", "IMAGE_EDITOR")
    for label, draw in (
        ("Preview", _preview),
        ("Texel Density", _density),
        ("Select", _select),
        ("Seams", _seams),
    )
)
