"""Every step as an operator that edits the selected meshes once."""

from typing import Any

import bpy

from ...errors import TexelStackError
from ...kernels.work import Work
from ...steps import STEPS
from ...steps.step import Step
from ..edit import edit_meshes
from ..properties import annotations, declare_for, read_step
from ..ui.settings import draw_settings
from .lengthy import LengthyOperator


class _OneShot(LengthyOperator):
    step: type[Step]

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Select a mesh")
        return bool(_meshes(context))

    def draw(self, context: Any) -> None:
        draw_settings(self.layout, self.step, self.properties, context.object, None)

    def invoke(self, context: Any, event: Any) -> Any:
        lengthy = read_step(self.step, self.properties).lengthy and not bpy.app.background
        return self.start(context) if lengthy else self.execute(context)

    def work(self, context: Any) -> Work[None]:
        objects = _meshes(context)
        declare_for(self.step, self.properties, pointers=False)
        step = read_step(self.step, self.properties)
        failures = yield from edit_meshes(objects, step, selected_faces=context.mode == "EDIT_MESH")
        message = "\n".join(f'"{obj.name}": {error}' for obj, error in failures.items())
        if len(failures) == len(objects):
            raise TexelStackError(message)
        if failures:
            self.report({"WARNING"}, message)


def _meshes(context: Any) -> list[Any]:
    objects = context.objects_in_mode if context.mode == "EDIT_MESH" else context.selected_objects
    return [obj for obj in objects if obj.type == "MESH"]


CLASSES = tuple(
    type(
        kind.__name__,
        (_OneShot,),
        {
            "bl_idname": "texel_stack." + kind.operator,
            "bl_label": kind.label,
            "bl_description": (kind.__doc__ or "").rstrip("."),
            "step": kind,
            "__annotations__": annotations(kind, in_stack=False),
        },
    )
    for kind in STEPS.values()
)
