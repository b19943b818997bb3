"""Every step as an operator that edits the selected meshes once."""

from typing import Any

import bpy

from ...kernels.work import Work
from ...steps import STEPS
from ...steps.settings import description_of
from ...steps.step import Step, UvStep
from ..buffers import active_names
from ..edit import edit_meshes
from ..modes import object_mode
from ..properties import annotations, declare_for, read_step
from ..selection import chosen_objects, has_own_selection
from ..ui.settings import draw_settings
from ..upkeep import state_of
from .lengthy import LengthyOperator
from .tool import Tool

_NEED_NAMES = ("color", "uv_script", "mark_edges", "tile")


class OneShot(Tool, LengthyOperator):
    """Runs one step on the chosen meshes, or on their selected faces."""

    step: type[Step]
    fixed: dict[str, Any] = {}  # settings that the operator does not offer

    def draw(self, context: Any) -> None:
        """Adjust Last Operation."""
        draw_settings(self.layout, self.step, self.properties, context.object, None, self.fixed)

    def invoke(self, context: Any, event: Any) -> Any:
        """Blender's way in from a button or a menu."""
        self.take_settings(context)
        lengthy = read_step(self.step, self.properties).lengthy and not bpy.app.background
        outcome = self.start(context) if lengthy else self.execute(context)
        if "CANCELLED" in outcome and self.step.type in _NEED_NAMES and not bpy.app.background:
            # Blender keeps the settings that failed, and offers no Adjust Last Operation.
            return context.window_manager.invoke_props_dialog(self)
        return outcome

    def check(self, context: Any) -> bool:
        """Blender calls this when a setting changes in a dialog."""
        declare_for(self.step, self.properties, pointers=False)
        return True

    def work(self, context: Any) -> Work[None]:
        """Edit the meshes."""
        objects = chosen_objects(context)
        selection = has_own_selection(context) if context.mode == "EDIT_MESH" else None
        declare_for(self.step, self.properties, pointers=False)
        step = read_step(self.step, self.properties, self.fixed)
        with object_mode():
            failures = yield from edit_meshes(
                objects, lambda obj: self.adapted(step, obj, selection), selection, self.widened
            )
        self.report_failures(failures, len({obj.data for obj in objects}))
        for obj in objects:
            if any(name in state_of(obj).writes for name in _edited(step, obj)):
                self.report(
                    {"WARNING"},
                    f'"{obj.name}" has a stack, which changes this again. Add a step there',
                )

    def adapted(self, step: Any, obj: Any, selection: bool | None) -> Any:
        """The step for one object."""
        return step

    def widened(self, step: Any, mesh: Any) -> Any:
        """The mesh, with any more faces selected that the step should work on."""
        return mesh


def _edited(step: Step, obj: Any) -> list[str]:
    return (
        [read.name for read in step.reads(active_names(obj.data, obj))]
        if isinstance(step, UvStep)
        else []
    )


def operator_for(kind: type[Step], base: type[OneShot] = OneShot, **members: Any) -> type:
    """The operator with a step's settings as its properties."""
    own = {
        name: each
        for name, each in annotations(kind, in_stack=False).items()
        if name not in members.get("fixed", ())
    }
    defaults = {
        "bl_idname": "texel_stack." + kind.operator,
        "bl_label": kind.label,
        "bl_description": description_of(kind),
        "step": kind,
        "__annotations__": own | members.pop("properties", {}),
    }
    return type(kind.__name__, (base,), defaults | members)


# Before the modifiers, islands share pins only on purpose.
_FIXED: dict[str, dict[str, Any]] = {"unwrap": {"part_copies": False}}
CLASSES = tuple(
    operator_for(kind, fixed=_FIXED.get(key, {}))
    for key, kind in STEPS.items()
    if key not in ("texel_density", "mark_edges")  # These have modules of their own.
)
