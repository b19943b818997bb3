"""The sidebar tab."""

from typing import Any

from ...stack.checks import Finding
from ...stack.evaluate import Report
from ...stack.recipe import PRESETS
from ...steps import STEPS
from ...steps.settings import title
from .. import carrier
from ..operators.select import FAULTS
from ..preview.summary import last_summary
from ..properties import has_stack, in_users_unit, stack_of
from ..upkeep import state_of
from .settings import draw_settings
from .widgets import SidebarPanel, figures, paragraph


class StackPanel(SidebarPanel):
    """The active object's stack."""

    bl_idname = "TEXEL_STACK_PT_stack"
    bl_label = "Stack"

    def draw_header_preset(self, context: Any) -> None:
        """The previews, within reach however long the stack is."""
        layout: Any = self.layout
        shown = context.window_manager.texel_stack_preview.mode != "none"
        layout.popover(
            "TEXEL_STACK_PT_Preview_VIEW_3D", text="", icon="HIDE_OFF" if shown else "HIDE_ON"
        )

    def draw(self, context: Any) -> None:
        """Blender's way in."""
        layout: Any = self.layout
        obj = context.object
        if obj is None or obj.type not in carrier.OBJECT_TYPES:
            paragraph(layout, "Select a mesh or a curve", "INFO")
            return
        if has_stack(obj) and stack_of(obj).steps:
            _draw_summary(layout, obj)
        row = layout.row(align=True)
        row.operator_menu_enum("texel_stack.add_step", "type", text="Add Step", icon="ADD")
        row.menu("TEXEL_STACK_MT_stack", text="", icon="DOWNARROW_HLT")
        if not (has_stack(obj) and stack_of(obj).steps):
            column = layout.column(align=True)
            column.label(text="Or start from a preset:")
            for name in PRESETS:
                column.operator("texel_stack.use_preset", text=title(name)).preset = name
            return

        stack, state = stack_of(obj), state_of(obj)
        column = layout.column(align=True)
        column.label(text="Texture Size")
        column.row(align=True).prop(stack, "texture_size", text="")
        _draw_place(layout, obj, state.in_place)
        if state.draft:
            paragraph(layout, "Showing a draft", "INFO")
        if state.error and not state.reports:
            paragraph(layout, state.error, "ERROR", alert=True)
        reports = (
            state.reports
            if len(state.reports) == len(stack.steps)
            else [Report()] * len(stack.steps)
        )
        for index, (slot, report) in enumerate(zip(stack.steps, reports, strict=True)):
            _draw_step(layout, obj, index, slot, report)


def _draw_summary(layout: Any, obj: Any) -> None:
    fresh, summary = last_summary(obj)
    box = layout.box()
    box.active = fresh
    if summary is None:
        figures(box, dict.fromkeys(("Density", "Coverage", "Islands"), ""))
        return
    if summary.skipped:
        box.operator("texel_stack.summarize", icon="VIEWZOOM")
    for name, density, coverage, islands in summary.maps:
        if len(summary.maps) > 1:
            box.label(text=name, icon="GROUP_UVS", translate=False)
        figures(
            box,
            {
                "Density": in_users_unit(density),
                "Coverage": f"{coverage:.0%}",
                "Islands": f"{islands:,}",
            },
        )
        for finding in (each for each in summary.findings if each.uv_map == name):
            _draw_finding(box, finding)
    for finding in summary.findings:
        if finding.uv_map not in (each.name for each in summary.maps):
            _draw_finding(box, finding)


def _draw_finding(layout: Any, finding: Finding) -> None:
    row = layout.row()
    paragraph(row, finding.message, "ERROR", narrower=45)
    if finding.kind in FAULTS:
        button = row.operator("texel_stack.select_by_fault", text="", icon="RESTRICT_SELECT_OFF")
        button.fault, button.uv_map, button.islands = finding.kind, finding.uv_map, False


def _draw_place(layout: Any, obj: Any, in_place: bool) -> None:
    modifier = carrier.find(obj)
    if modifier is None or in_place:
        return
    if not modifier.show_viewport:
        paragraph(layout, "The Texel Stack modifier is switched off", "INFO")
    if len(obj.modifiers) > 1:
        place = obj.modifiers.find(modifier.name)
        row = layout.row(align=True)
        text = f"After {obj.modifiers[place - 1].name}" if place else "Before all modifiers"
        row.label(text=text, icon="MODIFIER", translate=False)
        _arrows(row, "texel_stack.move_stack", place, len(obj.modifiers))


def _draw_step(layout: Any, obj: Any, index: int, slot: Any, report: Report) -> None:
    kind = STEPS[slot.type]
    header, body = layout.panel_prop(slot, "expanded")
    name = header.row()
    name.alert, name.active = bool(report.error), slot.settings.enabled
    name.label(text=kind.label, icon="ERROR" if report.error else kind.icon)
    buttons = header.row(align=True)
    buttons.prop(slot.settings, "enabled", text="")
    buttons.operator("texel_stack.remove_step", text="", icon="X", emboss=False).index = index
    if body is None:
        return
    if report.error:
        paragraph(body, report.error, "ERROR", alert=True)
    row = body.row(align=True)
    row.label(text="" if report.seconds is None else _duration(report.seconds), icon="TIME")
    for button in _arrows(row, "texel_stack.move_step", index, len(stack_of(obj).steps)):
        button.index = index
    row.operator("texel_stack.duplicate_step", text="", icon="DUPLICATE").index = index
    for note in report.notes:
        paragraph(body, note, "INFO")
    draw_settings(body, kind, slot.settings, obj, index)


def _arrows(row: Any, operator: str, place: int, count: int) -> list[Any]:
    buttons = []
    for direction, possible in (("UP", place > 0), ("DOWN", place < count - 1)):
        cell = row.row(align=True)
        cell.enabled = possible
        buttons.append(cell.operator(operator, text="", icon="TRIA_" + direction))
        buttons[-1].direction = direction
    return buttons


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{max(seconds * 1000, 1):.0f} ms"
